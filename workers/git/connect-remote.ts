import { MillwrightError } from "@/server/core/errors";
import { pathRemote } from "./path-remote";
import { isEmpty, type Remote } from "./remote";
import type { Credentials } from "./repository";
import { resolveOrigin } from "./resolve-origin";
import { urlRemote } from "./url-remote";

export interface OriginOptions {
  origin: string;
  credentials?: Credentials;
}

export function connectRemote({ origin: text, credentials }: OriginOptions): Remote {
  const { kind, origin } = resolveOrigin(text);
  const remote = kind === "path" ? pathRemote(origin) : urlRemote(origin, credentials);
  return {
    ...remote,
    async readBranches() {
      const branches = await remote.readBranches();
      if (branches.tips.get(branches.defaultBranch)?.length !== 64) return branches;
      throw new MillwrightError(
        "invalid",
        `${origin} has SHA-256 commit ids. Use a repository with SHA-1, git's default.`,
      );
    },
  };
}

/** Checks that an origin can be read, without copying it. */
export async function probeOrigin(options: OriginOptions): Promise<{ defaultBranch: string; empty: boolean }> {
  const branches = await connectRemote(options).readBranches();
  return { defaultBranch: branches.defaultBranch, empty: isEmpty(branches) };
}
