import { Search } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useHotkeys } from "@/app/_lib/use-hotkeys";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import { Input, Select } from "@/app/_ui/inputs";
import { ProjectSelect } from "@/app/_ui/project-select";

const MAX_LISTED = 2_000;

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2 md:px-5">{children}</div>;
}

/** The project that the address names, which `ProjectFilter` sets. */
export function useProjectFilter(): string | undefined {
  return useUrlState("project")[0] || undefined;
}

/** The filters that every list has, as the address holds them. */
export function useListFilter(pageSize: number): { projectId?: string; search?: string; limit: number } {
  const projectId = useProjectFilter();
  const [search] = useUrlState("q");
  const [limit] = useUrlState("limit");
  return {
    projectId,
    search: search || undefined,
    limit: Math.min(Number.parseInt(limit, 10) || pageSize, MAX_LISTED),
  };
}

export function SearchBox({ label }: { label: string }): ReactNode {
  const [search, setSearch] = useUrlState("q");
  const input = useRef<HTMLInputElement>(null);
  useHotkeys({ "/": () => input.current?.focus() });
  return (
    <span className="relative min-w-36 flex-1 sm:max-w-64">
      <Search className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <Input
        ref={input}
        type="search"
        maxLength={200}
        aria-label={label}
        placeholder={label}
        defaultValue={search}
        onValue={setSearch}
        className="pl-8"
      />
    </span>
  );
}

export function ProjectFilter({ className = "max-w-44" }: { className?: string }): ReactNode {
  const [project, setProject] = useUrlState("project");
  return <ProjectSelect value={project} onValue={setProject} className={className} />;
}

interface ChoiceFilterProps {
  name: string;
  label: string;
  options: [value: string, label: string][];
}

export function ChoiceFilter({ name, label, options }: ChoiceFilterProps): ReactNode {
  const [value, setValue] = useUrlState(name);
  return (
    <Select options={options} aria-label={label} value={value} onValue={setValue}>
      <option value="">Any {label.toLowerCase()}</option>
    </Select>
  );
}

export function ShowMore({ list: { items, more } }: { list: { items: unknown[]; more: boolean } }): ReactNode {
  const [, setLimit] = useUrlState("limit");
  if (!more) return null;
  return (
    <div className="flex shrink-0 items-center justify-center gap-3 p-3 caption">
      The first {items.length.toLocaleString("en")} are shown.
      {items.length < MAX_LISTED && (
        <Button size="sm" onClick={() => setLimit(String(items.length * 2))}>
          Show more
        </Button>
      )}
    </div>
  );
}

export const LIST_ROW = "flex min-h-11 items-center gap-3 border-b px-4 py-2 -outline-offset-2 hover:bg-subtle md:px-5";
