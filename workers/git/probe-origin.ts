import { connectRemote, type OriginOptions } from "./connect-remote";
import { isEmpty } from "./remote";

/** Checks that an origin can be read, without copying it. */
export async function probeOrigin(options: OriginOptions): Promise<{ defaultBranch: string; empty: boolean }> {
  const branches = await connectRemote(options).readBranches();
  return { defaultBranch: branches.defaultBranch, empty: isEmpty(branches) };
}
