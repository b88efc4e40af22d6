import { posix } from "node:path";
import type { Service } from "@/server/core/settings/service";
import { quote } from "@/server/core/text/quote";
import type { ProjectFolder } from "../ecosystem";
import { inFolder, within } from "../paths";
import { asObject, tableAt } from "../read-config";
import { inBuildOrder, type NodePackage } from "./node-package";
import { type GatedPackage, runScript, scriptsOfCi } from "./propose-gates";
import { JS_FILE } from "./source";

/** Generating a client needs no schema engine, but Prisma would first try to download one. */
export const WITHOUT_SCHEMA_ENGINE = "PRISMA_SCHEMA_ENGINE_BINARY=/bin/false";
export const RESOLVER_CONFIG = /(^|\/)((vite(st)?|jest)\.config\.\w+|tsconfig(\.base)?\.json)$/;

/** By dependency, the command that writes the code or types which a project of that kind imports. */
const GENERATORS: [dependency: string, sign: RegExp, command: string][] = [
  ["prisma", /\.prisma$/, "prisma generate"],
  ["@sveltejs/kit", /^svelte\.config\./, "svelte-kit sync"],
  ["nuxt", /^nuxt\.config\./, "nuxt prepare"],
  ["astro", /^astro\.config\./, "astro sync"],
];
const GENERATING_SCRIPT = /(^|[:-])(generate|codegen|typegen|gen)($|[:-])(?!docs?|readme|changelog|check)/;
const BUILD_IMPORT = /["'`](?:\.\.?\/)+(dist|lib|build|out|esm|cjs)(?=[/"'`])/g;
const MAPS_TO_SOURCE = /\balias\b|moduleNameMapper|tsconfig-?paths|\bconditions\b/i;
const DATABASES: [Service, RegExp][] = [
  ["postgres", /^(pg|postgres|pg-promise|@prisma\/adapter-pg)$/],
  ["redis", /^(redis|ioredis|bullmq|bull)$/],
  ["mongodb", /^(mongoose|mongodb)$/],
];
const IN_MEMORY = /memory-server|pglite|pg-mem|redis-mock|testcontainers/;

export function inPackage({ folder }: NodePackage, command: string): string {
  return folder ? `(cd ${quote(folder)} && ${command})` : command;
}

function pathsOf({ paths }: ProjectFolder, { folder }: NodePackage): string[] {
  return paths.flatMap((path) => within(folder, path) ?? []);
}

/** Code generation that the checks of a package need, and that installing does not do. */
export function generators(project: ProjectFolder, owner: GatedPackage): string[] {
  const { scripts, uses, manager } = owner;
  const hooks = `${scripts.prepare} ${scripts.postinstall}`;
  const named = scriptsOfCi(owner).filter((name) => GENERATING_SCRIPT.test(name));
  const done = [hooks, ...named.map((name) => scripts[name])].join(" ");
  const known = GENERATORS.filter(
    ([dependency, sign, command]) =>
      uses.includes(dependency) && !done.includes(command) && pathsOf(project, owner).some((path) => sign.test(path)),
  );
  const commands = [
    ...known.map(([, , command]) => `${manager.exec} ${command}`),
    ...named
      .filter((name) => !/https?:|^plop|^hygen/.test(scripts[name] ?? ""))
      .map((name) => runScript(manager, name)),
  ];
  return commands.map((run) => inPackage(owner, uses.includes("prisma") ? `${WITHOUT_SCHEMA_ENGINE} ${run}` : run));
}

/** Whether importing the package by its name leads to files that only a build makes. */
function isUnbuilt(project: ProjectFolder, owner: NodePackage): boolean {
  const { exports, main, module } = owner.manifest;
  const entry = JSON.stringify(asObject(exports)["."] ?? exports ?? main ?? module ?? "");
  const folders = [...entry.matchAll(/"(?:\.\/)?([\w-]+)\//g)].map(([, folder]) => `${folder}/`);
  const paths = pathsOf(project, owner);
  return folders.some((folder) => !paths.some((path) => path.startsWith(folder)));
}

/** The packages whose build the tests or type checks of `gated` need, in the order in which to build them. */
export function neededBuilds(project: ProjectFolder, gated: GatedPackage[], all: GatedPackage[]): NodePackage[] {
  const { paths, read, isTestPath } = project;
  const pipeline = ["turbo.json", "turbo.jsonc", "nx.json"].map(read).join();
  const configs = paths.filter((path) => RESOLVER_CONFIG.test(path) && !path.includes("tsconfig"));
  const mapsToSource = ({ folder, text }: NodePackage): boolean =>
    [text, ...configs.filter((path) => [folder, "."].includes(posix.dirname(path))).map(read)].some((each) =>
      MAPS_TO_SOURCE.test(each ?? ""),
    );
  const tests = paths.filter((path) => JS_FILE.test(path) && isTestPath(path));

  const wanted = gated.flatMap((owner) => {
    const own = pathsOf(project, owner);
    const texts = tests.filter((path) => within(owner.folder, path) !== null).map((path) => read(path) ?? "");
    const folders = new Set(texts.flatMap((text) => [...text.matchAll(BUILD_IMPORT)].map(([, folder]) => folder)));
    const isMissing = (folder = ""): boolean => !own.some((path) => new RegExp(`(^|/)${folder}[/.]`).test(path));
    const name = String(owner.manifest.name);
    const imports = ["'", '"'].flatMap((mark) => [`from ${mark}${name}${mark}`, `require(${mark}${name}${mark}`]);
    const importsItself =
      texts.some((text) => imports.some((form) => text.includes(form))) &&
      isUnbuilt(project, owner) &&
      !mapsToSource(owner);
    const usesSiblings = !mapsToSource(owner) || /"(test|typecheck|check-types)"[^}]{0,300}"\^build"/.test(pipeline);
    // A root's runner runs the tests of all packages.
    const users =
      owner.folder === "" ? all.filter(({ folder }) => tests.some((path) => within(folder, path))) : [owner];
    const siblings = usesSiblings
      ? all.filter(({ manifest }) => users.some(({ uses }) => uses.includes(String(manifest.name))))
      : [];
    const hasMembers = owner.folder === "" && all.length > 1;
    const buildsItself = /\b(build|tsc|tsup|rollup)\b/.test(
      `${owner.scripts.pretest} ${owner.scripts.test} ${owner.scripts.prepare}`,
    );
    const needsOwn = !hasMembers && !buildsItself && ([...folders].some(isMissing) || importsItself);
    return [...siblings, ...(needsOwn ? [owner] : [])].filter((each) => each === owner || isUnbuilt(project, each));
  });
  return inBuildOrder(wanted, all).filter(
    (each) => each.scripts.build && (wanted.some((one) => one === each) || isUnbuilt(project, each)),
  );
}

/** Whether a program in another language serves or embeds what the package builds, so that its tests need that too. */
export function isBuiltForOthers({ paths }: ProjectFolder, root: GatedPackage): boolean {
  if (!root.scripts.build || paths.some((path) => /^(dist|build)\//.test(path))) return false;
  if (paths.some((path) => /^[^/]+\.go$/.test(path)) && !paths.includes("go.mod")) return true;
  return paths.includes("manage.py") && scriptsOfCi(root).includes("build");
}

/** A library that talks to a database is mostly tested without one, so only an application's dependencies count. */
export function impliedServices(project: ProjectFolder, owner: NodePackage): Service[] {
  const { manifest, uses, folder } = owner;
  const paths = pathsOf(project, owner);
  const schemas = paths.filter((path) => path.endsWith(".prisma")).map((path) => project.read(inFolder(folder, path)));
  const isApplication =
    manifest.private === true || schemas.length > 0 || paths.some((path) => path.startsWith(".env"));
  if (!isApplication || uses.some((name) => IN_MEMORY.test(name))) return [];
  const clients = Object.keys(tableAt(manifest, "dependencies"));
  if (/provider\s*=\s*"postgres/.test(schemas.join())) clients.push("pg");
  return DATABASES.filter(([, client]) => clients.some((name) => client.test(name))).map(([service]) => service);
}
