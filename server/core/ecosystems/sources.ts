import { ECOSYSTEMS } from "./index";
import type { SourcePatterns, SourceRules } from "./source-rules";

export const SOURCES = ECOSYSTEMS.flatMap(({ source }) => source ?? []);

export function sourceOf(path: string): SourceRules | undefined {
  return SOURCES.find(({ files }) => files.test(path));
}

/** Whether any language's pattern of this kind matches. */
export function matchesSource(kind: keyof SourcePatterns, text: string): boolean {
  return SOURCES.some(({ patterns }) => patterns[kind]?.test(text));
}
