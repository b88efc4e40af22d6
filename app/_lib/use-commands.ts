import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { useHotkeys } from "./use-hotkeys";

export interface Command {
  /** Where labels may repeat. */
  id?: string;
  label: string;
  icon?: LucideIcon;
  /** A name for `useHotkeys`. */
  keys?: string;
  run: () => void;
}

const sources = new Set<{ current: { group: string; commands: Command[] } }>();

/** Offers commands in the palette, and by their keys, while the component is mounted. */
export function useCommands(group: string, offered: (Command | false)[]): void {
  const commands = offered.filter((command) => command !== false);
  const source = useRef({ group, commands });
  useEffect(() => {
    source.current = { group, commands };
  });
  useEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, []);
  useHotkeys(Object.fromEntries(commands.flatMap(({ keys, run }) => (keys ? [[keys, run]] : []))));
}

/** What is on offer now, the latest to arrive first. */
export function currentCommands(): { group: string; commands: Command[] }[] {
  return [...sources].map((source) => source.current).reverse();
}
