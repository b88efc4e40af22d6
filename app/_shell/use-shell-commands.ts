import { FolderGit2, LogOut, Monitor, Moon, Settings, SquarePen, Sun } from "lucide-react";
import { useRouter } from "next/navigation";
import { signOut } from "next-auth/react";
import { useTheme } from "next-themes";
import { type Action, useCommands } from "@/app/_lib/use-commands";
import { useHotkeys } from "@/app/_lib/use-hotkeys";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { INSTANCE, SETTINGS, useAllowed, WORK } from "./navigation";

export function useAccountCommands(): Action[] {
  const { setTheme } = useTheme();
  return [
    { label: "Light theme", icon: Sun, run: () => setTheme("light") },
    { label: "Dark theme", icon: Moon, run: () => setTheme("dark") },
    { label: "System theme", icon: Monitor, run: () => setTheme("system") },
    { label: "Sign out", icon: LogOut, run: () => signOut({ redirect: false }).then(() => location.assign("/login")) },
  ];
}

function moveAmongRows(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, current + step)]?.focus();
}

/** The commands and keys that work on every page. */
export function useShellCommands(): void {
  const router = useRouter();
  const go = (href: string) => (): void => router.push(href);
  const projects = useProjects().data ?? [];
  useCommands("Account", useAccountCommands());
  useCommands(
    "Settings",
    useAllowed(SETTINGS).map(({ href, label }) => ({ label: `${label} settings`, icon: Settings, run: go(href) })),
  );
  useCommands(
    "Open a project",
    projects.map(({ id, name }) => ({ label: name, icon: FolderGit2, run: go(`/projects/${id}`) })),
  );
  useCommands("Go to", [
    useCan("file-brief") && { label: "New brief", icon: SquarePen, keys: "c", run: go("/briefs/new") },
    ...useAllowed([...WORK, ...INSTANCE]).map((place) => ({ ...place, run: go(place.href) })),
  ]);
  useHotkeys({ j: () => moveAmongRows(1), k: () => moveAmongRows(-1) });
}
