import type { PackageDocument } from "@/server/core/ecosystems/package-index";
import type { DependencyChange } from "@/server/core/ecosystems/package-manager";

export interface PackageQuery {
  name: string;
  /** The id of a `PackageIndex`. Without it, the project's manifests decide. */
  registry?: string;
  version?: string;
  show: PackageDocument | "versions";
}

export interface PackageReport {
  /** What the workspace has of the package. */
  inProject: string;
  /** What the registry says of it, or why that is not known. */
  summary: string;
  isFound: boolean;
  /** The README, the changelog or the list of versions, whole. Empty if there is none. */
  document: string;
}

export interface DependencyRequest extends DependencyChange {
  /** Its path or its folder. Without it, the one that declares the packages, or else the project's main one. */
  manifest?: string;
}
