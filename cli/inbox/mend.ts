import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { MillwrightError } from "@/server/core/errors";
import { withClient } from "../runs/client";

/** The person's own git in their own clone, as if they had typed it. */
async function git(...args: string[]): Promise<void> {
  const { failed, stderr } = await execa("git", args, { reject: false });
  if (failed) throw new MillwrightError("invalid", `${stderr}\nRun this in a clean, up-to-date clone of the project.`);
}

export async function checkout(runId: string, issue: string): Promise<void> {
  const { commit, bundle } = await withClient({ worker: "answers" }, (client) =>
    client.issues.checkout.query({ runId, issue }),
  );
  const branch = `mend/${issue}-${commit.slice(0, 7)}`;
  const folder = await mkdtemp(join(tmpdir(), "millwright-"));
  try {
    await writeFile(join(folder, "work.bundle"), Buffer.from(bundle, "base64"));
    await git("fetch", "--quiet", join(folder, "work.bundle"), "HEAD");
    await git("switch", "--quiet", "--create", branch, commit);
  } finally {
    await rm(folder, { recursive: true });
  }
  console.log(
    `You are on ${branch}. An agent wrote this code and it has not passed its gates, so read it before you run it.`,
  );
  const { stdout: conflicts } = await execa("git", ["grep", "-lE", "^<{7} [0-9a-f]{40}", "--", ":/"], {
    reject: false,
  });
  if (conflicts) console.log(`Settle the conflict markers in these files:\n${conflicts.replace(/^/gm, "  ")}`);
  console.log(
    `Commit your fix, push it if this clone is not the project's repository, then:\n  $ millwright mend ${runId} ${issue} --branch ${branch}`,
  );
}
