import { sourceOf } from "@/server/core/ecosystems/sources";
import type { Outline } from "@/server/core/syntax/outline";
import { searchCode } from "./search-code";

/** `texts` are by path. */
export function readOutlines(texts: Iterable<[string, string]>): Promise<Outline[]> {
  return Promise.all(Array.from(texts, readOutline));
}

async function readOutline([path, text]: [string, string]): Promise<Outline> {
  const source = sourceOf(path);
  if (!source) return { path, text, tests: [] };
  const { tests, checks, inlineTests } = source;
  const hollowTests = { all: [tests], not: { has: { all: [checks], stopBy: "end" as const } } };
  const queries = [tests, hollowTests, ...(inlineTests ? [inlineTests.module] : [])];
  const found = await searchCode(source, { path, text }, queries);
  const [all = [], hollow = [], modules = []] = found ?? [];
  const hollowTexts = new Set(hollow.map((test) => test.text));
  return {
    path,
    text,
    tests: all.map((test) => ({ title: test.name, text: test.text, isHollow: hollowTexts.has(test.text) })),
    inlineTests: modules[0]?.text,
    isUnread: found === null,
  };
}
