import { posix } from "node:path";
import JSON5 from "json5";
import { z } from "zod";
import { enclosingFolders } from "../paths";
import { readObject } from "../read-config";

const EXTENSIONS = ["", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".d.ts"];
const MAX_DEPTH = 5;

const settingsFile = z.object({
  name: z.string().optional(),
  main: z.string().optional().catch(undefined),
  exports: z.unknown().optional(),
  imports: z.record(z.string(), z.unknown()).optional(),
  extends: z.union([z.string(), z.array(z.string())]).optional(),
  compilerOptions: z
    .object({ baseUrl: z.string().optional(), paths: z.record(z.string(), z.unknown()).optional() })
    .optional(),
});

interface Aliases {
  baseUrl?: string;
  paths?: { folder: string; table: Record<string, unknown> };
}

/** Every path under a target, whatever its conditions: any of them may be the one that is loaded. */
function targetsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  if (!value || typeof value !== "object" || depth > MAX_DEPTH) return [];
  return Object.values(value).flatMap((inner) => targetsIn(inner, depth + 1));
}

/** Looks a name up in `paths`, `exports` or `imports`: an exact key first, then the longest prefix before a `*`. */
function lookUp(table: object, name: string): string[] {
  const hits = Object.entries(table).flatMap(([pattern, value]) => {
    const [start = "", end] = pattern.split("*");
    if (end === undefined) return pattern === name ? [{ rank: Number.MAX_VALUE, targets: targetsIn(value) }] : [];
    if (!name.startsWith(start) || !name.endsWith(end)) return [];
    const middle = name.slice(start.length, name.length - end.length);
    return [{ rank: start.length, targets: targetsIn(value).map((target) => target.split("*").join(middle)) }];
  });
  return hits.sort((a, b) => b.rank - a.rank).flatMap(({ targets }) => targets);
}

/** Finds the repository's file for a specifier: relative, a tsconfig alias, a `#` import or a workspace's package. */
export function scriptResolver(
  files: Set<string>,
  settingsTexts: Map<string, string>,
): (importer: string, specifier: string) => string | undefined {
  // A file that cannot be read adds no aliases; the rest of the graph is still of use.
  const parse = (text: string): z.infer<typeof settingsFile> =>
    settingsFile.catch({}).parse(readObject(text, JSON5.parse));
  const settings = new Map([...settingsTexts].map(([path, text]) => [path, parse(text)]));
  const packages = new Map<string, string>();
  for (const [path, { name }] of settings) {
    if (name && path.endsWith("package.json") && !packages.has(name)) packages.set(name, posix.dirname(path));
  }
  const aliases = new Map<string, Aliases>();

  function readAliases(path: string): Aliases {
    const known = aliases.get(path);
    if (known) return known;
    // Set before the parents are read, so that files which extend each other end.
    const result: Aliases = {};
    aliases.set(path, result);
    const folder = posix.dirname(path);
    const { extends: parents = [], compilerOptions: own } = settings.get(path) ?? {};
    for (const parent of [parents].flat()) {
      const inherited = readAliases(posix.join(folder, parent.replace(/(\.json)?$/, ".json")));
      result.baseUrl = inherited.baseUrl ?? result.baseUrl;
      result.paths = inherited.paths ?? result.paths;
    }
    if (own?.baseUrl !== undefined) result.baseUrl = posix.join(folder, own.baseUrl);
    if (own?.paths) result.paths = { folder, table: own.paths };
    return result;
  }

  function nearest(importer: string, names: string[]): string | undefined {
    const paths = enclosingFolders(importer).flatMap((folder) => names.map((name) => posix.join(folder, name)));
    return paths.find((path) => settings.has(path));
  }

  function inPackage(specifier: string): string[] {
    const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const folder = packages.get(name);
    if (!folder) return [];
    const { exports } = settings.get(posix.join(folder, "package.json")) ?? {};
    const hasSubpaths = exports && typeof exports === "object" && Object.keys(exports)[0]?.startsWith(".");
    const declared = lookUp(hasSubpaths ? exports : { ".": exports }, `.${rest}`);
    // What a package declares is often built, and so not in the repository; its source usually is.
    return [...declared, `.${rest}`, `src${rest}`].map((target) => posix.join(folder, target));
  }

  function candidates(importer: string, specifier: string): string[] {
    if (specifier.startsWith(".")) return [posix.join(posix.dirname(importer), specifier)];
    const config = nearest(importer, ["tsconfig.json", "jsconfig.json"]);
    const { baseUrl, paths } = config ? readAliases(config) : {};
    const aliased = paths ? lookUp(paths.table, specifier).map((to) => posix.join(baseUrl ?? paths.folder, to)) : [];
    const manifest = specifier.startsWith("#") ? (nearest(importer, ["package.json"]) ?? "") : "";
    const own = lookUp(settings.get(manifest)?.imports ?? {}, specifier).map((to) => posix.join(manifest, "..", to));
    return [...aliased, ...own, ...(baseUrl ? [posix.join(baseUrl, specifier)] : []), ...inPackage(specifier)];
  }

  function findFile(path: string): string | undefined {
    if (files.has(path)) return path;
    const main = settings.get(posix.join(path, "package.json"))?.main;
    // TypeScript sources are imported by the name of their output.
    const stems = [path, ...(main ? [posix.join(path, main)] : []), posix.join(path, "index")];
    for (const name of new Set(stems.flatMap((stem) => [stem, stem.replace(/\.[cm]?jsx?$/, "")]))) {
      const ending = EXTENSIONS.find((extension) => files.has(name + extension));
      if (ending !== undefined) return name + ending;
    }
    return undefined;
  }

  return (importer, specifier) => candidates(importer, specifier.replace(/\?.*/, "")).map(findFile).find(Boolean);
}
