import { parse as parseToml } from "smol-toml";
import { parseAllDocuments } from "yaml";
import { z } from "zod";
import { baseName } from "./test-paths";

/** One version of a package that a lockfile holds. `source` is whatever else fixes its contents, such as a checksum. */
export interface LockedPackage {
  name: string;
  version: string;
  source: string;
}

const entrySchema = z.looseObject({ version: z.string().default("") });
const entriesSchema = z.record(z.string(), entrySchema).default({});

function fromNpm(text: string): LockedPackage[] {
  const nested = (dependencies: unknown): [string, z.infer<typeof entrySchema>][] =>
    Object.entries(entriesSchema.parse(dependencies)).flatMap(([name, entry]) => [
      [`node_modules/${name}`, entry],
      ...nested(entry.dependencies),
    ]);
  const { packages, dependencies } = JSON.parse(text);
  // Version 1 of the format has only the nested form.
  const entries = packages ? Object.entries(entriesSchema.parse(packages)) : nested(dependencies);
  return entries
    .filter(([path]) => path.includes("node_modules/"))
    .map(([path, { version, integrity, resolved }]) => ({
      name: path.replace(/^.*node_modules\//, ""),
      version,
      source: JSON.stringify([integrity, resolved]),
    }));
}

/** A key is `name@version`; before version 9 it starts with a slash, and before version 6 it is `/name/version`. */
function fromPnpm(text: string): LockedPackage[] {
  return parseAllDocuments(text)
    .flatMap((document) => Object.entries(entriesSchema.parse(document.toJS()?.packages)))
    .map(([key, { resolution }]) => {
      const [, name = key, version = ""] = /^\/?((?:@[^/]+\/)?[^/@]+)[/@]([^(_]+)/.exec(key) ?? [];
      return { name, version, source: JSON.stringify(resolution ?? null) };
    });
}

/** Yarn 1 writes `version "1.0.0"`, and later releases `version: 1.0.0`. */
function fromYarn(text: string): LockedPackage[] {
  return text.split(/^(?=\S)/m).flatMap((block) => {
    const name = /^"?(@?[^@\s"]+)@/.exec(block)?.[1];
    const version = /^ {2}version:? "?([^"\s]+)/m.exec(block)?.[1];
    const source = block.match(/^ {2}(resolved|resolution|integrity|checksum)\b.*/gm)?.join() ?? "";
    return name && version ? [{ name, version, source }] : [];
  });
}

function fromToml(text: string): LockedPackage[] {
  const packages = z.array(entrySchema.extend({ name: z.string() })).default([]);
  return packages
    .parse(parseToml(text).package)
    .map(({ name, version, source, checksum }) => ({ name, version, source: JSON.stringify([source, checksum]) }));
}

function fromPipenv(text: string): LockedPackage[] {
  const { _meta, ...groups } = JSON.parse(text);
  return Object.values(groups)
    .flatMap((group) => Object.entries(entriesSchema.parse(group)))
    .map(([name, { version, ref }]) => ({ name, version, source: JSON.stringify([ref]) }));
}

function fromGo(text: string): LockedPackage[] {
  return [...text.matchAll(/^(\S+) (\S+) (\S+)/gm)].map(([, name = "", version = "", source = ""]) => ({
    name,
    version,
    source,
  }));
}

const READERS: Record<string, (text: string) => LockedPackage[]> = {
  "package-lock.json": fromNpm,
  "npm-shrinkwrap.json": fromNpm,
  "pnpm-lock.yaml": fromPnpm,
  "yarn.lock": fromYarn,
  "uv.lock": fromToml,
  "poetry.lock": fromToml,
  "Cargo.lock": fromToml,
  "Pipfile.lock": fromPipenv,
  "go.sum": fromGo,
  "go.work.sum": fromGo,
};

/** By `name@version`. Null for a file that is not valid in its format. An empty text stands for no file. */
export function lockedPackages(path: string, text: string): Map<string, LockedPackage> | null {
  try {
    const packages = text === "" ? [] : READERS[baseName(path)]?.(text);
    return packages ? new Map(packages.map((each) => [`${each.name}@${each.version}`, each])) : null;
  } catch {
    return null;
  }
}
