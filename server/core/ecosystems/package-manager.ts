import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import { enclosingFolders } from "./paths";
import type { Dependency } from "./structure/manifest-part";

/** How an ecosystem's own package managers are made to change a project's dependencies. */
export interface PackageManager {
  /** The manifests that could take a new dependency. Of these, the one nearest the root does. */
  mainManifests(project: PackageProject, isDev: boolean): string[];
  /** Changes the manifest and its lockfile, and installs. If it throws, the caller puts the files back. */
  change(change: DependencyChange, site: ChangeSite): Promise<void>;
}

export interface WantedPackage {
  name: string;
  /** A version, a range or a tag. Without one, the newest. */
  version?: string;
  /** Cargo's features, or Python's extras. */
  features?: string[];
}

export interface DependencyChange {
  add: WantedPackage[];
  remove: string[];
  /** Where new packages go. One that the manifest has already stays where it is. */
  isDev: boolean;
}

export interface PackageProject {
  /** The project's set-up command. */
  setup: string;
  /** The ecosystem's manifests, by path, those nearest the root first. */
  manifests: Map<string, string>;
  has(path: string): boolean;
}

/** One manifest in a workspace. Paths are relative to the workspace's root. */
export interface ChangeSite extends PackageProject {
  path: string;
  /** What the manifest declared before the change: of one package, or of all. */
  declared(name?: string): Dependency[];
  /** Runs a command in the manifest's folder, with the gateway open, and gives its output. Throws if it fails. */
  run(command: string): Promise<string>;
  /** Runs the project's set-up, so that what is installed is what the gates will have. */
  runSetup(): Promise<void>;
  read(path: string): Promise<string>;
  write(path: string, text: string): Promise<void>;
  /** The registry's newest release. */
  newest(name: string): Promise<string>;
}

/** A command in which every word stays one word. */
export function commandOf(...words: (string | string[])[]): string {
  return words.flat().map(quote).join(" ");
}

export function manifestsNamed(name: string): PackageManager["mainManifests"] {
  return ({ manifests }) => [...manifests.keys()].filter((path) => path === name || path.endsWith(`/${name}`));
}

/** The lockfile of this name that is nearest to a manifest: in its folder, or in one around it. */
export function lockfileOf(name: string, path: string, { has }: PackageProject): string | undefined {
  return enclosingFolders(path)
    .map((folder) => posix.join(folder, name))
    .find(has);
}
