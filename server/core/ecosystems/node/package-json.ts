import { asObject, readObject } from "../read-config";

export function scriptsOf(manifest: string | null | undefined): Record<string, string> {
  const entries = Object.entries(asObject(readObject(manifest).scripts));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}
