import type { Gate } from "@/server/core/settings/repo-settings";

/** One folder of a repository. Paths are relative to it. */
export interface Project {
  paths: string[];
  /** Only manifests and tool settings can be read. */
  read(path: string): string | undefined;
  /** The commands of the gates that millwright.yml declares, if it does; set-up then serves those. */
  declaredCommands: string | null;
}

export interface Proposal {
  ecosystem: string;
  setup: string | null;
  gates: Gate[];
}
