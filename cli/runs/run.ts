import { MillwrightError } from "@/server/core/errors";
import { issueNumberOf } from "@/server/core/forge/issue-address";
import type { ForgeKind } from "@/server/core/forge/locate-forge";
import { type AttachOptions, attachFiles } from "./attach-files";
import { withClient } from "./client";
import { joinProject, originOf } from "./join-project";
import { folderOf, readBrief } from "./read-brief";
import { follow, report } from "./report";

/** One brief, start to end. */
export async function run(
  options: AttachOptions & {
    repo: string;
    brief: string;
    yes?: boolean;
    json?: boolean;
    forge?: ForgeKind;
    follows?: string;
  },
): Promise<void> {
  const origin = originOf(options.repo);
  const number = issueNumberOf({ url: options.brief, origin });
  if (number !== null && (options.follows || options.attach))
    throw new MillwrightError(
      "invalid",
      `${options.follows ? "--follows" : "--attach"} cannot be used with an issue on the forge. Give the brief as a file.`,
    );
  const text = number === null ? await readBrief(options.brief) : "";
  await withClient({ worker: true }, async (client) => {
    const projectId = await joinProject(client, origin, options.forge);
    const filing = { projectId, autoSign: options.yes };
    const brief = await attachFiles(client, { projectId }, { ...options, text, folder: folderOf(options.brief) });
    const { runId } = await (number === null
      ? client.briefs.file.mutate({ ...filing, brief, follows: options.follows })
      : client.forges.fileIssue.mutate({ ...filing, number }));
    report(await follow(client, runId, { after: 0 }), options);
  });
}

/** Carries on every unfinished run. One that a person paused stays paused. */
export function resume(options: { json?: boolean }): Promise<void> {
  return withClient({ worker: true }, async (client) => {
    // The worker is already at work, and may have finished a run since this command began.
    const runs = await client.runs.unfinished.query({ withinMs: performance.now() });
    if (runs.length === 0) console.error("No run is unfinished.");
    await Promise.all(
      runs.map(async ({ runId, status }) => {
        if (status === "needs-human") await client.runs.resume.mutate({ runId });
        report(await follow(client, runId, { after: null, label: runs.length > 1 ? `${runId} ` : "" }), options);
      }),
    );
  });
}
