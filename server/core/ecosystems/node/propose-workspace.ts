import type { Gate } from "@/server/core/settings/repo-settings";
import { patterns } from "./patterns";
import { type GatedPackage, gatesOf, kindsOfGate } from "./propose-gates";
import { JS_FILE } from "./source";
import { PLAYWRIGHT_CONFIG } from "./test-programs";

/** A gate, and the package in whose folder it runs. */
type PackageGate = { gate: Gate; owner: GatedPackage };

const MAX_TEST_GATES = 30;
/** Each gate has a sandbox and `prepare` of its own. Above this many, the root's script checks all packages. */
const MAX_CHECK_GATES = 6;
const SAMPLE = /(^|\/)(examples?|docs?|playgrounds?|templates?|website|benchmarks?)(\/|$)/;
const PICKS_PACKAGES = /--(filter|projects|scope|exclude|workspace)\b| -[Fpw] /;
const STARTS_CONTAINERS = /["'`]docker["'` ]|["']@?testcontainers\b/;

export function hasPlainTests(paths: string[]): boolean {
  return paths.some((path) => /\.[cm]?js$/.test(path) && (patterns.testFile.test(path) || /^test\//.test(path)));
}

export function testFiles({ files: { paths, isTestPath } }: GatedPackage): string[] {
  return paths.filter((path) => JS_FILE.test(path) && isTestPath(path));
}

/** The runner that a package's files show, where no script starts one. */
function gateWithoutScript(owner: GatedPackage): PackageGate[] {
  const { paths } = owner.files;
  const { folder, uses, manager } = owner;
  const has = (start: string): boolean => paths.some((path) => path.startsWith(start));
  const runOf = (): string | false => {
    if (has("jest.config.")) return `${manager.exec} jest`;
    if (has("vitest.config.") || uses.includes("vitest") || (has("project.json") && has("vite.config.")))
      return `${manager.exec} vitest run`;
    if (folder || paths.some((path) => PLAYWRIGHT_CONFIG.test(path))) return false;
    const known = ["jest", "ava", "mocha"].find((name) => uses.includes(name));
    if (known) return `${manager.exec} ${known}`;
    return manager.name === "bun" ? "bun test" : hasPlainTests(paths) && "node --test";
  };
  const run = testFiles(owner).length > 0 && runOf();
  return run ? [{ gate: { name: "test", run }, owner }] : [];
}

/** A project's template comes with a test script, which fails until there is a test. A sandbox has no containers. */
function cannotPass({ gate, owner }: PackageGate): boolean {
  if (gate.name !== "test" || !kindsOfGate(gate, owner).has("test")) return false;
  const tests = testFiles(owner);
  if (tests.length > 0) return tests.some((path) => STARTS_CONTAINERS.test(owner.files.read(path) ?? ""));
  return owner.files.paths.some((path) => path.startsWith("src/"));
}

/**
 * The root's gates. Where one only hands its work to the packages, as through Turborepo or Nx, each package gets a gate
 * instead. Its runner can then name its tests, and no cache can stand in for them.
 */
export function workspaceGates(root: GatedPackage, members: GatedPackage[]): PackageGate[] {
  const gatesIn = (owner: GatedPackage): PackageGate[] => gatesOf(owner).map((gate) => ({ gate, owner }));
  const hasTest = (found: PackageGate[]): boolean => found.some(({ gate }) => gate.name === "test");
  const inMembers = members
    .flatMap((owner) => {
      const found = gatesIn(owner);
      const isInferred = root.files.paths.includes("nx.json") && !hasTest(found);
      return isInferred ? [...found, ...gateWithoutScript(owner)] : found;
    })
    .filter((each) => !cannotPass(each));
  const atRoot = gatesIn(root);

  const found = ["lint", "format", "types", "test", "e2e"].flatMap((name) => {
    const own = atRoot.filter(({ gate }) => gate.name === name);
    const kinds = own[0] && kindsOfGate(own[0].gate, root);
    const reachesSamples = kinds && !PICKS_PACKAGES.test(root.scripts[name] ?? "");
    const inner = inMembers.filter(
      ({ gate, owner }) => gate.name === name && (reachesSamples || !SAMPLE.test(owner.folder)),
    );
    if (name !== "test") {
      const delegates = !kinds || (kinds.size === 1 && kinds.has("packages"));
      return delegates && inner.length > 0 && inner.length <= MAX_CHECK_GATES ? inner : own;
    }
    if (kinds?.has("test") || inner.length > MAX_TEST_GATES) return own;
    // If none of the packages' own tests can run, nor can a script that only calls them.
    const callsScripts = kinds?.has("packages") && members.some(({ scripts }) => scripts.test);
    if (inner.length > 0 || callsScripts) return inner;
    // Nx's only project may be the root itself.
    const direct = kinds?.has("packages") && root.files.paths.includes("project.json") ? gateWithoutScript(root) : [];
    return direct.length > 0 ? direct : own;
  });
  if (hasTest(found)) return found;
  return [...found, ...gateWithoutScript(root).filter((each) => !cannotPass(each))];
}
