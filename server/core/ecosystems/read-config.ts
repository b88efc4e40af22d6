import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

export function asObject(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** An empty object if the text holds none: the tool that owns the file will say what is wrong with it. */
export function readObject(
  text: string | null | undefined,
  parse: (text: string) => unknown = JSON.parse,
): Record<string, unknown> {
  try {
    return asObject(parse(text ?? ""));
  } catch {
    return {};
  }
}

export function readToml(text: string | undefined): Record<string, unknown> {
  return readObject(text, parseToml);
}

export function readYamlText(text: string | undefined): Record<string, unknown> {
  return readObject(text, (yaml) => parseYaml(yaml, { logLevel: "silent" }));
}

export function tableAt(value: unknown, ...keys: string[]): Record<string, unknown> {
  return keys.reduce((table, key) => asObject(table[key]), asObject(value));
}

/** The body of `[name]` in an INI file. */
export function iniSection(text: string | undefined, name: string): string | undefined {
  return text?.split(/^(?=\[)/m).find((section) => section.startsWith(`[${name}]`));
}

/** The last setting of `key` in an INI file, with its indented further lines. */
export function lastSetting(key: string, text = ""): string | undefined {
  return [...text.matchAll(new RegExp(`^${key}\\s*=(.*(?:\\r?\\n[ \\t]+.*)*)`, "gm"))].at(-1)?.[1];
}

/** The web addresses in a setting, without their credentials. */
export function urlsIn(text: string | undefined): string[] {
  const urls = (text?.match(/https?:\/\/[^\s,|"']+/g) ?? []).filter((url) => URL.canParse(url));
  return urls.map((url) => new URL(url).href.replace(/^(\w+:\/\/)[^/]*@/, "$1"));
}
