import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";
import { asObject, readObject } from "../read-config";
import { scriptsOf } from "./package-scripts";
import { patterns } from "./patterns";

const PLACEHOLDER = /no tests? specified/i;
const MAX_PACKAGES = 40;
/**
 * Without a lockfile, some tool for development may turn out to need a package from a git host, which set-up cannot
 * reach (npm then exits with 128). Read as optional, that tool is left out and the rest are installed.
 */
const WITHOUT_UNREACHABLE =
  "([ $? = 128 ] || exit; trap 'mv package.json.bak package.json' EXIT; sed -i.bak s/devDependencies/optionalDependencies/ package.json; npm install --no-package-lock --prefer-offline)";

export function proposeNode(project: ProjectFolder): ProposedSetup | null {
  const manifest = project.read("package.json");
  const hasTests = project.paths.some(
    (path) => /\.[cm]?js$/.test(path) && (patterns.testFile.test(path) || /^test\//.test(path)),
  );
  const bare: Gate[] = hasTests ? [{ name: "test", run: "node --test" }] : [];
  if (manifest === undefined) return hasTests ? { setup: null, gates: bare } : null;

  const { manager, setup } = managerOf(project, manifest);
  const scripts = scriptsOf(manifest);
  const firstOf = (name: string, candidates: string[]): Gate[] => {
    const script = candidates.find((candidate) => scripts[candidate] && !/--watch\b/.test(scripts[candidate]));
    return script ? [{ name, run: `${manager} run ${script}` }] : [];
  };
  const own = testGate(manager, manifest);
  const packages = own && project.startsRunner(own, manifest) ? [] : packageGates(project, manager);
  return {
    setup,
    gates: [
      ...firstOf("lint", ["lint"]),
      ...firstOf("types", ["typecheck", "type-check", "check-types", "types", "tsc"]),
      ...(packages.length > 0 ? packages : own ? [own] : bare),
    ],
  };
}

function managerOf({ paths }: ProjectFolder, manifest: string): { manager: string; setup: string } {
  const has = (path: string): boolean => paths.includes(path);
  const named = String(readObject(manifest).packageManager ?? "").split("@")[0];
  if (named === "pnpm" || (!named && (has("pnpm-lock.yaml") || has("pnpm-workspace.yaml")))) {
    return { manager: "pnpm", setup: has("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : "pnpm install" };
  }
  if (named === "yarn" || (!named && has("yarn.lock"))) return { manager: "yarn", setup: "yarn install" };
  if (has("package-lock.json") || has("npm-shrinkwrap.json")) return { manager: "npm", setup: "npm ci" };
  const tolerant = manifest.includes('"devDependencies"') && !manifest.includes('"optionalDependencies"');
  return { manager: "npm", setup: tolerant ? `npm install || ${WITHOUT_UNREACHABLE}` : "npm install" };
}

/** The suite alone where it has a script of its own, since hooks around `test` tend to lint, audit or upload. */
function testGate(manager: string, manifest: string): Gate | null {
  const scripts = scriptsOf(manifest);
  const script = ["tests-only", "test", "test:unit", "unit"].find(
    (name) => scripts[name] && !PLACEHOLDER.test(scripts[name]),
  );
  if (!script) return null;
  if (script !== "test") return { name: "test", run: `${manager} run ${script}` };
  const needsNetwork = /\b(aud|audit|codecov|coveralls|snyk)\b/.test(scripts.posttest ?? "") && manager === "npm";
  const before = scripts.pretest ? "npm run pretest && " : "";
  return { name: "test", run: needsNetwork ? `${before}npm test --ignore-scripts` : `${manager} test` };
}

/** A gate for each package of a workspace, so that each one's runner can name its tests. */
function packageGates(project: ProjectFolder, manager: string): Gate[] {
  const { workspaces } = readObject(project.read("package.json"));
  const pnpm = readObject(project.read("pnpm-workspace.yaml"), (text) => parseYaml(text, { logLevel: "silent" }));
  const globs = [Array.isArray(workspaces) ? workspaces : asObject(workspaces).packages, pnpm.packages]
    .flat()
    .filter((glob): glob is string => typeof glob === "string" && /^[^!]/.test(glob));
  const isPackage = picomatch(globs.map((glob) => `${glob.replace(/\/$/, "")}/package.json`));
  const gates = project.paths
    .filter((path) => path !== "package.json" && isPackage(path) && !project.isTestPath(path))
    .flatMap((path) => {
      const gate = testGate(manager, project.read(path) ?? "");
      const cwd = path.slice(0, -"/package.json".length);
      return gate ? [{ ...gate, name: `test:${cwd}`, cwd }] : [];
    });
  return gates.length <= MAX_PACKAGES ? gates : [];
}
