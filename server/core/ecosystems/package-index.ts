import { MillwrightError } from "@/server/core/errors";

/** How an ecosystem's registries are asked about a package. */
export interface PackageIndex {
  /** What an agent calls it. */
  id: string;
  /** A valid name, which is safe in an address and as a command's argument, and an example of one. */
  name: { pattern: RegExp; example: string };
  /** The spelling that manifests and lockfiles are compared in. */
  normalName(name: string): string;
  /** The package that a manifest itself describes. No registry is told of it. */
  ownName(manifest: string): string | undefined;
  /** A command that prints the installed version, where a lockfile need not say. */
  printInstalled: ((name: string) => string) | null;
  /** Asks only the registries that an install would take the package from, the private ones first. */
  find(name: string, access: RegistryAccess): Promise<PublishedPackage>;
}

export interface RegistryAccess {
  /** The variables and files that set-up is given, with the project's own variables. */
  settings: Record<"env" | "files", Record<string, string>>;
  /** The ecosystem's manifests, by path, those nearest the root first. */
  manifests: Map<string, string>;
  /** A page, and the address that it came from. Null if the answer is one of the `missing` statuses, by default 404 or 410. */
  read(url: string, options?: { accept?: string; missing?: number[] }): Promise<{ url: URL; text: string } | null>;
  /** The small files of an archive that match, by their paths below `root`, which is by default its one top folder. */
  unpack(url: string, wanted: RegExp, root?: string): Promise<Map<string, string>>;
}

export interface PublishedPackage {
  /** The registry's address. */
  source: string;
  versions: PublishedVersion[];
  tags: Record<string, string>;
  read(version: string, document: PackageDocument): Promise<Release>;
}

export interface PublishedVersion {
  version: string;
  /** The version of the language or runtime that it needs, where the list says. */
  needs?: string;
  /** Why it should not be chosen: it is deprecated or yanked. */
  withdrawn?: string;
}

export type PackageDocument = "readme" | "changelog";

export interface Release {
  /** By title. Empty ones are not shown. */
  facts: Record<string, unknown>;
  /** The files that it ships, among them any that `DOCUMENTS` matches. */
  files: Map<string, string>;
}

/** A guide to upgrading counts as a changelog. */
export const DOCUMENTS: Record<PackageDocument, RegExp> = {
  readme: /^readme(\.(md|markdown|rst|txt))?$/i,
  changelog:
    /^(docs?\/(source\/)?)?(change(s|log)|history|news|release(s|[-_]?notes)|upgrad(e|ing)|migrat(ion|ing))([-_.]?(guide|v?\d+))?(\.(md|markdown|rst|txt))?$/i,
};

/** The files to unpack for a document, with the manifest that holds the package's facts. */
export function documentAnd(document: PackageDocument, manifest: RegExp): RegExp {
  return new RegExp(`${DOCUMENTS[document].source}|${manifest.source}`, "i");
}

export function inRegistry(registry: string, path: string): string {
  return `${registry.replace(/\/+$/, "")}/${path}`;
}

export function notPublished(name: string, registries: string[]): MillwrightError {
  const hosts = registries.map((url) => new URL(url).host);
  return new MillwrightError("not-found", `There is no package ${name} at ${[...new Set(hosts)].join(" or ")}.`);
}

export function notAsked(name: string, reason: string): MillwrightError {
  return new MillwrightError("forbidden", `No registry was asked about ${name}, because ${reason}.`);
}
