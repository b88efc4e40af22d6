import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Search, Workflow } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { type Action, currentCommands } from "@/app/_lib/use-commands";
import { OVERLAY, PANEL } from "@/app/_ui/dialog";
import { Kbd } from "@/app/_ui/kbd";
import { MENU_ITEM } from "@/app/_ui/menu";

/** A command for each of the latest runs whose title holds `search`. */
function useFoundRuns(search: string): Action[] {
  const router = useRouter();
  const { data } = useQuery(
    trpc.views.runs.queryOptions({ search, limit: 8 }, { enabled: search !== "", placeholderData: keepPreviousData }),
  );
  const runs = search ? (data?.items ?? []) : [];
  return runs.map(({ id, title }) => ({ id, label: title, icon: Workflow, run: () => router.push(`/runs/${id}`) }));
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const runs = { group: "Runs", commands: useFoundRuns(search.trim()) };
  const groups = [...currentCommands(), runs].filter(({ commands }) => commands.length > 0);
  return (
    <Command.Dialog
      open
      loop
      vimBindings={false}
      onOpenChange={onClose}
      label="Command palette"
      overlayClassName={OVERLAY}
      contentClassName={`${PANEL} max-w-xl`}
    >
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="text-muted" />
        <Command.Input
          value={search}
          onValueChange={setSearch}
          maxLength={100}
          placeholder="Type a command or search…"
          className="h-12 flex-1 text-base outline-none placeholder:text-muted"
        />
      </div>
      <Command.List className="max-h-96 scroll-py-2 overflow-y-auto p-2">
        <Command.Empty className="py-8 text-center text-muted">Nothing matches.</Command.Empty>
        {groups.map(({ group, commands }) => (
          <Command.Group key={group} heading={<span className="block px-2 py-1.5 caption">{group}</span>}>
            {commands.map(({ id = "", label, icon: Icon, keys, run }) => (
              <Command.Item
                key={id + label}
                value={`${label} ${id}`}
                className={`${MENU_ITEM} data-[selected=true]:bg-hover`}
                onSelect={() => {
                  onClose();
                  run();
                }}
              >
                {Icon && <Icon />}
                <span className="flex-1 truncate">{label}</span>
                {keys && <Kbd keys={keys} />}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command.Dialog>
  );
}
