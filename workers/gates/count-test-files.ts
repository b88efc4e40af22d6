import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { INSTALL_FOLDERS, looksLike } from "@/server/core/ecosystems";
import { holdsTests, isCodePath, isTestPath, mayHoldTests, sourceOf } from "@/server/core/ecosystems/sources";
import { isTestGate } from "@/server/core/gates/commands/find-runners";
import type { TestFileCount } from "@/server/core/gates/reports/test-file-count";
import { type GateTests, judgeTestFiles, placeTests, type TestFile } from "@/server/core/gates/reports/test-files";
import type { Repository } from "@/workers/git/repository";
import { readOutlines } from "@/workers/syntax/read-outlines";
import type { GateHost, GateResult } from "./gate-host";
import { readCommands } from "./run-gate";

const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|resources|__mocks__|__snapshots__)\/|\.(html|h|d\.ts)$/;

/** By a file's path and text. Most files are the same on the base and on every later head. */
const knownTitles = new LRUCache<string, string[]>({ max: 20_000 });

function isOwnCode(path: string): boolean {
  const isInstalled = path.split("/").some((folder) => INSTALL_FOLDERS.includes(folder));
  return isCodePath(path) && !isInstalled && !looksLike("thirdParty", path) && !SAMPLES.test(path);
}

/** In a language without rules, only a file's name says that it is more than a helper. */
function isTestFile(path: string, text: string): boolean {
  if (!sourceOf(path)) return isTestPath(path) && /(test|spec)[^/]*$/i.test(path) && !/helper[^/]*$/i.test(path);
  return holdsTests(path, text);
}

async function titlesOf(path: string, text: string): Promise<string[]> {
  const key = createHash("sha256").update(`${path}\0${text}`).digest("hex");
  const known = knownTitles.get(key);
  if (known) return known;
  const [outline] = await readOutlines([[path, text]]);
  const scope = isTestFile(path, text) ? text : (outline?.inlineTests ?? "");
  const titles = (outline?.tests ?? []).filter((test) => scope.includes(test.text)).map(({ title }) => title);
  knownTitles.set(key, titles);
  return titles;
}

/** The files of a commit that hold tests, also where those stand beside the code. */
export async function readTestFiles(
  repository: Repository,
  commit: string,
  gates: GateTests[] = [],
): Promise<TestFile[]> {
  const paths = (await repository.listFiles(commit)).filter((path) => mayHoldTests(path) && isOwnCode(path));
  const { named } = placeTests(paths, gates);
  const found = Array.from(await repository.readTexts(commit, paths), async ([path, text]) => {
    const source = sourceOf(path);
    const isWhole = isTestFile(path, text);
    if (text.trim() === "" || !(isWhole || (source?.inlineTests && text.includes("test")))) return [];
    // Parsing is the slow part, and a file that a report names needs none.
    if (isWhole && named.has(path)) return [{ path, text, titles: [] }];
    const titles = await titlesOf(path, text);
    return titles.length > 0 || (isWhole && !source?.exportsCode(text)) ? [{ path, text, titles }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Counts the commit's test files that ran in none of the host's gates, from those gates' results on it. */
export async function countTestFiles(
  host: GateHost,
  commit: string,
  results: Pick<GateResult, "gate" | "status" | "tests">[],
): Promise<TestFileCount> {
  const gates = (await readCommands(host, commit)).flatMap((command) => {
    const result = results.find(({ gate }) => gate === command.gate.name);
    if (!result || !(result.tests || isTestGate(command))) return [];
    const hasRun = result.status === "passed" || result.status === "failed";
    return { folder: command.folder, tests: result.tests ?? (hasRun ? null : []) };
  });
  return judgeTestFiles(await readTestFiles(host.repository, commit, gates), gates);
}
