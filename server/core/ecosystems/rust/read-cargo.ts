import { joinName, MISSING, type Report, type ReportedTest } from "@/server/core/gates/reports/report";

const STATUS = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** What `cargo test` prints: for each test binary, a count, a line for each test, the failures and a total. */
export function readCargo(text: string): Report {
  const [, ...blocks] = text.split(/^running (?=\d+ tests?\s*$)/m);
  if (blocks.length === 0) return MISSING;
  let problem: string | null = null;
  const tests = blocks.flatMap((block) => {
    const [results = "", ...failures] = block.split(/^---- (?=.* stdout ----$)/m);
    const details = new Map(failures.map((failure) => [failure.slice(0, failure.indexOf(" stdout ----")), failure]));
    const found = [
      ...results.matchAll(/^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)/gm),
    ];
    const planned = Number.parseInt(block, 10);
    if (found.length !== planned || !/^test result: /m.test(block)) {
      problem ??= `is cut short: it plans ${planned} tests and holds ${found.length}`;
    }
    return found.map(([, path = "", result]): ReportedTest => {
      const status = STATUS[result as keyof typeof STATUS];
      return { name: nameOf(path), status, ...(status === "failed" && { detail: details.get(path) ?? "" }) };
    });
  });
  return { tests, problem };
}

/** A module's path is its file's path, and a doc test's line moves with every edit, so neither is kept. */
export function nameOf(path: string): string {
  const docTest = /^\S+ - (.*?) ?\(line \d+\)$/.exec(path);
  const item = (docTest?.[1] ?? path).split("::").at(-1) ?? "";
  return joinName(docTest ? ["doc", item || "crate"] : [item]);
}
