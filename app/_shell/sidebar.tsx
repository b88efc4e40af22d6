import { ChevronsUpDown, Search, SquarePen } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useGlance } from "@/app/_lib/use-glance";
import { useCan, useMe } from "@/app/_lib/use-me";
import { Avatar } from "@/app/_ui/avatar";
import { ButtonLink } from "@/app/_ui/button";
import { Kbd } from "@/app/_ui/kbd";
import { Logo } from "@/app/_ui/logo";
import { Menu } from "@/app/_ui/menu";
import { INSTANCE, type SidebarLink, useAllowed, WORK } from "./navigation";
import { useAccountCommands } from "./use-shell-commands";

const ITEM = "flex h-8 w-full items-center gap-2.5 rounded-md px-2 font-medium text-muted hover:bg-hover hover:text-fg";

function Places({ places }: { places: SidebarLink[] }): ReactNode {
  const inbox = useGlance()?.inbox ?? 0;
  const section = `/${usePathname().split("/")[1]}`;
  return (
    <ul className="grid gap-px">
      {useAllowed(places).map(({ href, label, icon: Icon }) => (
        <li key={href}>
          <Link
            href={href}
            prefetch={false}
            aria-current={href === section ? "page" : undefined}
            className={`${ITEM} aria-[current]:bg-fg/7 aria-[current]:text-fg`}
          >
            <Icon />
            {label}
            {href === "/" && inbox > 0 && (
              <span className="ml-auto min-w-5 rounded-full bg-primary px-1.5 text-center text-white text-xs tabular-nums leading-4.5">
                {inbox}
              </span>
            )}
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function Brand(): ReactNode {
  return (
    <Link href="/" className="flex items-center gap-2 rounded-md px-1.5 font-semibold text-base tracking-tight">
      <Logo size={20} />
      Millwright
    </Link>
  );
}

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  const me = useMe();
  return (
    <div className="flex h-full flex-col gap-4 overflow-y-auto p-3 pt-5">
      <Brand />
      <div className="grid gap-1.5">
        {useCan("file-brief") && (
          <ButtonLink href="/briefs/new" icon={SquarePen} className="justify-start gap-2.5 px-1.75">
            New brief
            <Kbd keys="c" className="ml-auto" />
          </ButtonLink>
        )}
        <button type="button" onClick={onSearch} className={ITEM}>
          <Search />
          Search
          <Kbd keys="mod+k" className="ml-auto" />
        </button>
      </div>
      <nav aria-label="Main" className="grid gap-4">
        <Places places={WORK} />
        <hr className="mx-2" />
        <Places places={INSTANCE} />
      </nav>
      <Menu
        items={useAccountCommands()}
        trigger={
          <button
            type="button"
            className="mt-auto flex items-center gap-2.5 rounded-md px-2 py-1.5 text-left hover:bg-hover"
          >
            <Avatar name={me.name} className="size-7" />
            <span className="min-w-0 flex-1">
              <span className="block truncate font-medium leading-4">{me.name}</span>
              <span className="block caption capitalize">{me.role}</span>
            </span>
            <ChevronsUpDown className="size-3.5 text-muted" />
          </button>
        }
      />
    </div>
  );
}
