import { parse } from "smol-toml";
import { asObject } from "@/server/core/gates/commands/find-runners";

/** An empty table if the text is not TOML: the tool that owns the file will say what is wrong with it. */
export function readToml(text: string | undefined): Record<string, unknown> {
  try {
    return parse(text ?? "");
  } catch {
    return {};
  }
}

export function tableAt(value: unknown, ...keys: string[]): Record<string, unknown> {
  return keys.reduce((table, key) => asObject(table[key]), asObject(value));
}

/** The body of `[name]` in an INI file. */
export function iniSection(text: string | undefined, name: string): string | undefined {
  return text?.split(/^(?=\[)/m).find((section) => section.startsWith(`[${name}]`));
}
