import type { Gate } from "@/server/core/settings/repo-settings";
import { parseShell } from "@/server/core/shell/parse-shell";
import { valuesOf } from "@/server/core/shell/words";
import { quote } from "@/server/core/text/quote";
import type { ProjectFolder } from "../ecosystem";
import type { NodePackage } from "./node-package";
import { scriptCall } from "./package-scripts";
import type { Manager } from "./propose-install";
import { kindOf, kindsOf, leavesOf, programLine, type ScriptStep, type StepKind, splitScript } from "./script-steps";
import { vitestBrowserArguments } from "./test-programs";

/** One package, and all that decides its gates. */
export interface GatedPackage extends NodePackage {
  manager: Manager;
  /** The project as seen from its folder. */
  files: ProjectFolder;
  /** The arguments with which Playwright Test can run here. Null if it cannot. */
  playwrightArguments: string | null;
}

/** A command that a gate can run, in place of a script or of one step of it. */
interface Piece {
  run: string;
  kinds: Set<StepKind>;
  /** The programs that it comes down to, by which two ways to run one check are known. */
  lines: string[];
}

const CHECKS = ["lint", "format", "types"] as const;
type Check = (typeof CHECKS)[number];

const PLACEHOLDER = /no tests? specified/i;
const USUAL_SCRIPTS: Record<Check, string[]> = {
  lint: ["lint", "test:lint", "check:lint", "lint:check"],
  format: [],
  types: ["typecheck", "type-check", "check-types", "types", "tsc", "test:types", "check:types", "types:check"],
};
const UNIT_SCRIPTS = ["test:unit", "unit", "test-unit", "test:ci", "test:run", "test:node", "tests", "vitest", "jest"];
/** CI often runs the whole suite under another name, with coverage and its thresholds. */
const WHOLE_SUITE = /^(tests?[:-](ci|cov|coverage)|ci[:-]tests?|coverage)$/;
const ON_PATH = /^(node|np[mx]|pnpm|yarn|bunx?|bash|sh|make|env|echo|date|rm|cp|mv|mkdir|cat|touch|git|true|exit)$|\//;
const MAX_DEPTH = 8;

export function runScript({ name }: Manager, script: string): string {
  return script === "test" && name !== "bun" ? `${name} test` : `${name} run ${quote(script)}`;
}

function pieceOf(run: string, { scripts }: GatedPackage): Piece {
  const leaves = leavesOf(parseShell(run).commands, scripts);
  return { run, kinds: new Set(leaves.map(kindOf)), lines: leaves.map(programLine) };
}

/** The package's scripts that its CI calls, in order. */
export function scriptsOfCi({ files: { ciCommands }, scripts }: GatedPackage): string[] {
  const calls = ciCommands.flatMap((command) => parseShell(command).commands);
  const names = calls.flatMap(({ words }) => scriptCall(words, scripts)?.names ?? []);
  return [...new Set(names)].filter((name) => Object.hasOwn(scripts, name));
}

/** A step as a command of its own, outside the script that put the installed programs on its path. */
function standalone({ text, commands }: ScriptStep, { exec, isBerry }: Manager): string {
  const offset = commands[0]?.words[0]?.start ?? 0;
  return commands.reduceRight((run, { words }) => {
    const program = words.find(({ raw }) => !/^\w+=/.test(raw));
    if (!program || (ON_PATH.test(program.value) && !(isBerry && program.value === "node"))) return run;
    return `${run.slice(0, program.start - offset)}${exec} ${run.slice(program.start - offset)}`;
  }, text);
}

/** A program that is not known to be a runner may still be one. */
function mayTest({ lines }: Piece): boolean {
  return lines.some((line) => /test|spec/.test(line) && !line.startsWith("playwright "));
}

function isMixed(piece: Piece): boolean {
  const { kinds } = piece;
  // The other tests must stay where those in a browser cannot run.
  if (kinds.has("browser") && kinds.has("other") && mayTest(piece)) return true;
  const purposes = [...kinds].filter((kind) => kind !== "other" && kind !== "compile");
  return (
    purposes.length > 1 ||
    (purposes.length > 0 && kinds.has("other") && !/^(test|browser|packages)$/.test(purposes.join()))
  );
}

/** A script whole if it has one purpose, and else in as few pieces as have one each. */
function piecesOf(script: string, owner: GatedPackage, depth = 0): Piece[] {
  const { scripts, manager } = owner;
  const whole = pieceOf(runScript(manager, script), owner);
  if (!isMixed(whole) || depth > MAX_DEPTH) return [whole];
  const hook = (name: string): Piece[] =>
    Object.hasOwn(scripts, name) && !manager.isBerry ? piecesOf(name, owner, depth + 1) : [];
  const body = pieceOf(`${whole.run} --ignore-scripts`, owner);
  const steps = splitScript(scripts[script] ?? "");
  const inPieces = (): Piece[] =>
    steps.flatMap((step) => {
      const [{ words } = { words: [] }, ...piped] = step.commands;
      const call = piped.length === 0 ? scriptCall(words, scripts) : null;
      const isBareCall = call?.passed.length === 0 && /^(npm|pnpm|yarn|bun|node|run-[sp])/.test(words[0]?.value ?? "");
      if (!isBareCall) return [pieceOf(standalone(step, manager), owner)];
      return call.names.flatMap((name) => (name === script ? [] : piecesOf(name, owner, depth + 1)));
    });
  const isOneStep = steps.length === 1 && (steps[0]?.commands.length !== 1 || /[$`]/.test(steps[0].text));
  if (isOneStep && manager.name !== "npm") return [whole];
  const middle = manager.name === "npm" && (isOneStep || !isMixed(body)) ? [body] : inPieces();
  return [...hook(`pre${script}`), ...middle, ...hook(`post${script}`)];
}

function checkOf({ kinds }: Piece): Check | undefined {
  if (kinds.has("test") || kinds.has("browser") || kinds.has("other")) return undefined;
  return CHECKS.find((check) => kinds.has(check));
}

function testScriptOf(owner: GatedPackage): string | undefined {
  const { scripts, manager } = owner;
  const kinds = (name: string): Set<StepKind> => pieceOf(runScript(manager, name), owner).kinds;
  const exists = (name: string): boolean => Boolean(scripts[name]) && !PLACEHOLDER.test(scripts[name] as string);
  const inCi = scriptsOfCi(owner).filter((name) => kinds(name).has("test") && !kinds(name).has("elsewhere"));
  const whole = inCi.includes("test") ? undefined : inCi.find((name) => WHOLE_SUITE.test(name));
  const canBeSuite = (name: string): boolean =>
    ["test", "browser", "packages", "other"].some((kind) => kinds(name).has(kind as StepKind));
  return [
    whole,
    "tests-only",
    "test",
    ...UNIT_SCRIPTS.filter((name) => inCi.includes(name)),
    ...inCi,
    ...UNIT_SCRIPTS,
  ].find((name) => name && exists(name) && canBeSuite(name));
}

/** The test script's pieces by gate. A check gets the builds that come before it, since it may need them too. */
function partTestScript(pieces: Piece[], owner: GatedPackage): { test: Piece[]; checks: [Check, Piece][] } {
  const cannotRun = ({ kinds }: Piece): boolean =>
    !kinds.has("test") && (kinds.has("elsewhere") || (kinds.has("browser") && owner.playwrightArguments === null));
  const usable = pieces.filter((piece) => !cannotRun(piece));
  const isBuild = (piece: Piece): boolean =>
    [...piece.kinds].every((kind) => kind === "other" || kind === "compile") && !mayTest(piece);
  const checks = usable.flatMap((piece, at): [Check, Piece][] => {
    const check = checkOf(piece);
    const builds = check === "types" && usable.some(({ kinds }) => kinds.has("test")) ? usable.slice(0, at) : [];
    return check ? [...builds.filter(isBuild), piece].map((each) => [check, each]) : [];
  });
  const lastTest = usable.findLastIndex((piece) => !checkOf(piece) && !isBuild(piece));
  if (lastTest < 0 && usable.length < pieces.length) return { test: [], checks };
  const isForCheck = (piece: Piece, at: number): boolean => at > lastTest && checks.some(([, each]) => each === piece);
  return { test: usable.filter((piece, at) => !checkOf(piece) && !isForCheck(piece, at)), checks };
}

/** Playwright's own script gets a gate beside the other tests' if CI runs it. */
function browserGate(owner: GatedPackage, tested: Piece[]): Gate[] {
  const { playwrightArguments, manager } = owner;
  if (playwrightArguments === null || tested.some(({ kinds }) => kinds.has("browser"))) return [];
  const inCi = [...scriptsOfCi(owner).map((name) => runScript(manager, name)), ...directlyInCi(owner)];
  const runs = tested.length > 0 ? inCi : [...inCi, `${manager.exec} playwright test`];
  const piece = runs.map((run) => pieceOf(run, owner)).find(({ kinds }) => kinds.size === 1 && kinds.has("browser"));
  return piece ? [{ name: tested.length > 0 ? "e2e" : "test", run: withBrowser(piece, owner) }] : [];
}

/** A sandbox has only Chromium, so a runner that would start other browsers too is told to leave them out. */
function chromiumArguments(line: string, { playwrightArguments, files }: GatedPackage): string | null {
  if (/^playwright test(?!.*--project)/.test(line)) return playwrightArguments;
  return /^vitest\b(?!.*--(project|browser[.=]))/.test(line) ? vitestBrowserArguments(files) : null;
}

function withBrowser({ run, lines }: Piece, owner: GatedPackage): string {
  const added = chromiumArguments(lines.at(-1) ?? "", owner);
  return added ? `${run}${owner.manager.name === "npm" && run.startsWith("npm ") ? " --" : ""} ${added}` : run;
}

/** The installed programs that CI starts without a script. */
function directlyInCi({ files: { ciCommands }, scripts, uses }: GatedPackage): string[] {
  return ciCommands.filter((command) => {
    const [{ words } = { words: [] }] = parseShell(command).commands;
    const [program = ""] = programLine(words).split(" ");
    const isInstalled = uses.some((name) => name.includes({ tsc: "typescript" }[program] ?? program));
    const isKnown = isInstalled || valuesOf(words).join(" ").startsWith("bun test");
    return /^(npx|pnpm|yarn|bunx?) (?!dlx)[^$]*$/.test(command) && isKnown && !scriptCall(words, scripts);
  });
}

/** The lint, format, type and test gates of one package, in that order. */
export function gatesOf(owner: GatedPackage): Gate[] {
  const { scripts, manager } = owner;
  const script = testScriptOf(owner);
  const direct = directlyInCi(owner).map((run) => pieceOf(run, owner));
  const suite = script ? piecesOf(script, owner) : direct.filter(({ kinds }) => kinds.has("test")).slice(0, 1);
  const { test, checks: inSuite } = partTestScript(suite, owner);

  const usual = CHECKS.flatMap((check): [Check, Piece][] => {
    const name = USUAL_SCRIPTS[check].find((each) => scripts[each]);
    const piece = name && pieceOf(runScript(manager, name), owner);
    return piece && !piece.kinds.has("elsewhere") ? [[check, piece]] : [];
  });
  const onlyChecks = (pieces: Piece[]): [Check, Piece][] =>
    pieces.flatMap((piece): [Check, Piece][] => {
      const check = checkOf(piece) ?? (piece.kinds.size === 1 && piece.kinds.has("compile") && "types");
      return check && !piece.kinds.has("elsewhere") && !piece.kinds.has("packages") ? [[check, piece]] : [];
    });
  // A script that mends what it finds belongs to a workflow that commits.
  const named = [...scriptsOfCi(owner), "test"].filter(
    (name) =>
      name !== script && scripts[name]?.includes("--fix") === false && !/fix|write|build|^(pre|post)/.test(name),
  );
  const scripted = [...usual, ...inSuite, ...onlyChecks(named.flatMap((name) => piecesOf(name, owner)))];
  const gateOf = (name: string, runs: string[]): Gate[] => (runs.length > 0 ? [{ name, run: runs.join(" && ") }] : []);
  const checks = withoutRepeats([
    ...scripted,
    ...onlyChecks(direct).filter(([check]) => !scripted.some(([each]) => each === check)),
  ]);
  const runsOf = (name: Check): string[] => checks.flatMap(([check, { run }]) => (check === name ? run : []));
  const tests = test.map((piece) => withBrowser(piece, owner));
  return [
    ...CHECKS.flatMap((name) => gateOf(name, runsOf(name))),
    ...gateOf("test", tests),
    ...browserGate(owner, test),
  ];
}

/** Leaves out each piece whose programs an earlier or a larger one runs too. */
function withoutRepeats(checks: [Check, Piece][]): [Check, Piece][] {
  return checks.filter(
    ([, { lines }], at) =>
      !checks.some(
        ([, other], otherAt) =>
          (other.lines.length > lines.length || otherAt < at) && lines.every((line) => other.lines.includes(line)),
      ),
  );
}

export function kindsOfGate({ run = "" }: Gate, { scripts }: NodePackage): Set<StepKind> {
  return kindsOf(parseShell(run).commands, scripts);
}
