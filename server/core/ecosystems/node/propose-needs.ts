import type { Service } from "@/server/core/settings/service";
import { runIn } from "@/server/core/shell/run-in";
import { asObject, tableAt } from "../read-config";
import { inBuildOrder } from "./node-package";
import { type GatedPackage, runScript, scriptsOfCi } from "./propose-gates";
import { testFiles } from "./propose-workspace";

/** Generating a client needs no schema engine, but Prisma would first try to download one. */
export const WITHOUT_SCHEMA_ENGINE = "PRISMA_SCHEMA_ENGINE_BINARY=/bin/false";
export const RUNNER_CONFIG = /(^|\/)(vite(st)?|jest)\.config\.\w+$/;
export const PIPELINES = ["turbo.json", "turbo.jsonc", "nx.json"];

/** By dependency, the command that writes the code or types which a project of that kind imports. */
const GENERATORS: [dependency: string, sign: RegExp, command: string][] = [
  ["prisma", /\.prisma$/, "prisma generate"],
  ["@sveltejs/kit", /^svelte\.config\./, "svelte-kit sync"],
  ["nuxt", /^nuxt\.config\./, "nuxt prepare"],
  ["astro", /^astro\.config\./, "astro sync"],
];
const GENERATING_SCRIPT = /(^|[:-])(generate|codegen|typegen|gen)($|[:-])(?!docs?|readme|changelog|check)/;
const BUILDS_FIRST = /"(test|typecheck|check-types)"[^}]{0,300}"\^build"/;
const CHECKS_TYPES = /--(noEmit|type-aware|type-check)\b/;
const PACKAGE_IMPORT = /(?:\bfrom |\brequire\()["']((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const BUILD_IMPORT = /(?:["'`]\.\.\/(?:\.\.\/)*|(?:from |require\()["']\.\/)(dist|lib|build|out|esm|cjs)(?=[/"'`])/g;
const MAPS_TO_SOURCE = /\balias\b|moduleNameMapper|tsconfig-?paths|\bconditions\b/i;
const DATABASES: [Service, RegExp][] = [
  ["postgres", /^(pg|postgres|pg-promise|@prisma\/adapter-pg)$/],
  ["redis", /^(redis|ioredis|bullmq|bull)$/],
  ["mongodb", /^(mongoose|mongodb)$/],
];
const IN_MEMORY = /memory-server|pglite|pg-mem|redis-mock|testcontainers/;

/** Code generation that the checks of a package need, and that installing does not do. */
export function generators(owner: GatedPackage): string[] {
  const { scripts, uses, manager } = owner;
  const hooks = `${scripts.prepare} ${scripts.postinstall}`;
  const named = scriptsOfCi(owner).filter((name) => GENERATING_SCRIPT.test(name));
  const done = [hooks, ...named.map((name) => scripts[name])].join(" ");
  const known = GENERATORS.filter(
    ([dependency, sign, command]) =>
      uses.includes(dependency) && !done.includes(command) && owner.files.paths.some((path) => sign.test(path)),
  );
  const commands = [
    ...known.map(([, , command]) => `${manager.exec} ${command}`),
    ...named
      .filter((name) => !/https?:|^plop|^hygen/.test(scripts[name] ?? ""))
      .map((name) => runScript(manager, name)),
  ];
  return commands.map((run) => runIn(owner.folder, uses.includes("prisma") ? `${WITHOUT_SCHEMA_ENGINE} ${run}` : run));
}

/** Whether importing the package by its name leads to files that only a build makes. */
function isUnbuilt({ manifest: { exports, main, module }, files }: GatedPackage): boolean {
  const entry = JSON.stringify(asObject(exports)["."] ?? exports ?? main ?? module ?? "");
  const folders = [...entry.matchAll(/"(?:\.\/)?([\w-]+)\//g)].map(([, folder]) => `${folder}/`);
  return folders.some((folder) => !files.paths.some((path) => path.startsWith(folder)));
}

/** Whether its runner's settings lead from a package's name to its source. */
function mapsToSource({ text, files: { paths, read } }: GatedPackage): boolean {
  const configs = paths.filter((path) => RUNNER_CONFIG.test(path) && !path.includes("/")).map(read);
  return MAPS_TO_SOURCE.test([text, ...configs].join());
}

/** The packages whose build the tests or type check of `owner` import. `root` and `members` are the whole workspace. */
function importedBuilds(owner: GatedPackage, root: GatedPackage, members: GatedPackage[]): GatedPackage[] {
  const { files, scripts, manifest } = owner;
  const texts = testFiles(owner).map((path) => files.read(path) ?? "");
  const found = (pattern: RegExp): string[] =>
    texts.flatMap((text) => [...text.matchAll(pattern)].map(([, name = ""]) => name));
  const isMapped = mapsToSource(owner) || mapsToSource(root);
  // A root's runner runs the tests of all packages. Where CI builds, its type check is likely to need that for them all.
  const checksAll =
    CHECKS_TYPES.test(Object.values(scripts).join()) && files.ciCommands.some((run) => /\bbuild\b/.test(run));
  const isUser = (each: GatedPackage): boolean => checksAll || testFiles(each).length > 0;
  const users = owner === root ? [root, ...members.filter(isUser)] : [owner];
  const names = new Set<unknown>([...found(PACKAGE_IMPORT), ...users.flatMap(({ uses }) => uses)]);
  const buildsFirst = BUILDS_FIRST.test(PIPELINES.map(root.files.read).join());
  const siblings = members.filter(
    (each) => (!isMapped || buildsFirst) && each !== owner && names.has(each.manifest.name) && isUnbuilt(each),
  );

  if (owner === root && members.length > 0) return siblings;
  if (/\b(build|tsc|tsup|rollup)\b/.test(`${scripts.pretest} ${scripts.test} ${scripts.prepare}`)) return siblings;
  const isMissing = (folder: string): boolean =>
    !files.paths.some((path) => new RegExp(`(^|/)${folder}[/.]`).test(path));
  const importsItself = names.has(manifest.name) && !isMapped && isUnbuilt(owner);
  return importsItself || [...new Set(found(BUILD_IMPORT))].some(isMissing) ? [...siblings, owner] : siblings;
}

/** The packages that must be built before the gates of `gated` run, in order. A browser visits those in `served`. */
export function neededBuilds(
  gated: GatedPackage[],
  served: GatedPackage[],
  root: GatedPackage,
  members: GatedPackage[],
): GatedPackage[] {
  const wanted = [...gated.flatMap((owner) => importedBuilds(owner, root, members)), ...served];
  const needed = inBuildOrder(wanted, members).filter((each) => wanted.includes(each) || isUnbuilt(each));
  return [...new Set([...needed, ...(isBuiltForOthers(root) ? [root] : [])])].filter(({ scripts }) => scripts.build);
}

/** Whether a program in another language serves or embeds what the package builds, so that its tests need that too. */
function isBuiltForOthers(root: GatedPackage): boolean {
  const { paths } = root.files;
  if (paths.some((path) => /^(dist|build)\//.test(path))) return false;
  if (paths.some((path) => /^[^/]+\.go$/.test(path)) && !paths.includes("go.mod")) return true;
  return paths.includes("manage.py") && scriptsOfCi(root).includes("build");
}

/** A library that talks to a database is mostly tested without one, so only an application's dependencies count. */
export function impliedServices({ manifest, uses, files: { paths, read } }: GatedPackage): Service[] {
  const schemas = paths.filter((path) => path.endsWith(".prisma")).map(read);
  const isApplication =
    manifest.private === true || schemas.length > 0 || paths.some((path) => path.startsWith(".env"));
  if (!isApplication || uses.some((name) => IN_MEMORY.test(name))) return [];
  const clients = Object.keys(tableAt(manifest, "dependencies"));
  if (/provider\s*=\s*"postgres/.test(schemas.join())) clients.push("pg");
  return DATABASES.filter(([, client]) => clients.some((name) => client.test(name))).map(([service]) => service);
}
