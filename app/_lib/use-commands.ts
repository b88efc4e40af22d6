import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { useHotkeys } from "./use-hotkeys";

/** Something that a person can do from a button, a menu or the palette. */
export interface Action {
  /** Tells apart commands that have the same label. */
  id?: string;
  label: string;
  icon?: LucideIcon;
  /** A name for `useHotkeys`. */
  keys?: string;
  primary?: boolean;
  danger?: boolean;
  run: () => void;
}

const sources = new Set<{ current: { group: string; commands: Action[] } }>();

/** Lists commands in the palette, and binds their keys, while the component is mounted. */
export function useCommands(group: string, given: (Action | false)[]): void {
  const commands = given.filter((command) => command !== false);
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

/** The commands of the mounted components, the latest to mount first. */
export function currentCommands(): { group: string; commands: Action[] }[] {
  return [...sources].map((source) => source.current).reverse();
}
