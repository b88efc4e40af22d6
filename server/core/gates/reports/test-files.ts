import { inFolder } from "@/server/core/ecosystems/paths";
import type { TestResult } from "@/server/core/gates/validation";
import { wholeUnitOf } from "./report";
import type { TestFileCount } from "./test-file-count";
import { partsOf, tally } from "./test-names";

const MAX_LISTED = 200;
const MAX_STRAY_NAMES = 2_000;
/** A title that is put together as the test runs. */
const COMPUTED = /\$\{|%[sdijop#]|\$\w/;
const FIRST_ARGUMENT = /\(\s{0,40}(["'`])((?:(?!\1).){1,300})\1\s{0,40},/g;

export interface TestFile {
  path: string;
  text: string;
  /** What the parser found. It is empty where the parser cannot read the file. */
  titles: string[];
}

/** What one test gate reported. `tests` is null where it ran and named none. */
export interface GateTests {
  folder: string;
  tests: TestResult[] | null;
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function stemOf(path: string): string {
  return baseName(path).replace(/\.\w+$/, "");
}

/** The test files that the reports name, and the names of the tests that ran in no such file. */
export function placeTests(paths: string[], gates: GateTests[]): { named: Set<string>; unplaced: string[] } {
  const known = new Set(paths);
  const namesakes = tally(paths.map(baseName));
  const byName = new Map(paths.map((path) => [baseName(path), path]));
  const named = new Set<string>();
  const unplaced: string[] = [];
  for (const { folder, tests } of gates) {
    for (const { name, status, file: given } of tests ?? []) {
      const whole = wholeUnitOf(name);
      // A file that fails as a whole did not load.
      if (status === "skipped" || (whole !== null && status === "failed")) continue;
      const file = given ?? whole ?? "";
      // Some runners give a path from a folder of their own choosing.
      const only = namesakes.get(baseName(file)) === 1 ? byName.get(baseName(file)) : undefined;
      const path = [inFolder(folder, file), file, only?.endsWith(`/${file}`) && only].find((each) =>
        known.has(each || ""),
      );
      if (path) named.add(path);
      else if (whole === null) unplaced.push(name);
    }
  }
  return { named, unplaced };
}

/** A test's own title. Some runners put its suites before it with only a space between, or its arguments after it. */
function titleOf(name: string, titles: Map<string, number>): string {
  const last = partsOf(name).at(-1) ?? "";
  const words = last.split(" ").slice(-100);
  const forms = [last, last.replace(/\(.*$/, ""), ...words.map((_, at) => words.slice(at).join(" "))];
  return forms.find((form) => titles.has(form)) ?? last;
}

/** The parser misses tests that a project declares in its own way, so a reported name that a file quotes counts too. */
function titlesByFile(files: TestFile[], names: string[]): Map<string, string[]> {
  const plain = (title: string): string => title.replace(/\s+/g, " ").trim();
  const parsed = tally(files.flatMap(({ titles }) => titles.map(plain)));
  const missed = new Set(names.map((name) => titleOf(name, parsed)).filter((title) => !parsed.has(title)));
  return new Map(
    files.map(({ path, text, titles }) => {
      const quoted =
        missed.size > 0 ? Array.from(text.matchAll(FIRST_ARGUMENT), ([, , title = ""]) => plain(title)) : [];
      return [path, [...new Set([...titles.map(plain), ...quoted.filter((title) => missed.has(title))])]];
    }),
  );
}

/** Which test files ran: by the reports' files, or else by the titles of their tests. */
export function judgeTestFiles(files: TestFile[], gates: GateTests[]): TestFileCount {
  const paths = files.map(({ path }) => path);
  const { named, unplaced } = placeTests(paths, gates);
  const open = files.filter(({ path }) => !named.has(path));
  const titles = titlesByFile(open, unplaced);
  const holders = tally([...titles.values()].flat());
  const reported = new Set(unplaced.map((name) => titleOf(name, holders)));
  const suites = new Set(unplaced.flatMap(partsOf));
  const stray = [...reported].filter((title) => title && !holders.has(title)).slice(0, MAX_STRAY_NAMES);
  const stems = tally(paths.map(stemOf));
  const hasSilentGate = gates.some(({ tests }) => tests === null);

  function standingOf(file: TestFile): "ran" | "never" | "unknown" {
    const own = titles.get(file.path) ?? [];
    const seen = own.filter((title) => reported.has(title));
    // A class of tests, or a program of them, is mostly named as its file is.
    const stem = stemOf(file.path);
    const isNamedFor = suites.has(stem) && stems.get(stem) === 1 && (file.titles.length === 0 || /^\p{Lu}/u.test(stem));
    if (named.has(file.path) || isNamedFor || seen.some((title) => holders.get(title) === 1)) return "ran";
    if (hasSilentGate || seen.length > 0) return "unknown";
    if (unplaced.length === 0) return "never";
    // Its tests may come from a macro, a table or another file, or the parser cannot read it.
    const mayBeItsOwn =
      file.titles.every((title) => COMPUTED.test(title)) || stray.some((name) => file.text.includes(name));
    return mayBeItsOwn ? "unknown" : "never";
  }

  const standings = files.map(standingOf);
  const those = (standing: string): TestFileCount["neverRan"] => {
    const found = paths.filter((_, at) => standings[at] === standing).sort();
    return { count: found.length, files: found.slice(0, MAX_LISTED) };
  };
  return { total: files.length, neverRan: those("never"), unknown: those("unknown") };
}
