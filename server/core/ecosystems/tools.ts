import { ECOSYSTEMS } from "./index";
import type { ToolPatterns } from "./tool-rules";

/** A gate follows the scripts of one manifest, and only Node's manifests hold scripts. */
export * as packageScripts from "./node/package-scripts";

export const TOOLS = ECOSYSTEMS.map(({ tools }) => tools);
export const RUNNERS = TOOLS.flatMap(({ runners }) => runners);

/** Whether any ecosystem's pattern of this kind matches. */
export function matchesTool(kind: keyof ToolPatterns, text: string): boolean {
  return TOOLS.some(({ patterns }) => patterns[kind]?.test(text));
}
