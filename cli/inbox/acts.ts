import { MillwrightError } from "@/server/core/errors";
import { type AttachOptions, attachFiles } from "../runs/attach-files";
import { type Client, withClient } from "../runs/client";
import { follow, report } from "../runs/report";
import { pickPerson } from "./pick-person";

interface ActOptions extends AttachOptions {
  wait: boolean;
  json?: boolean;
}

/** Records a person's act and, unless told not to wait, sees the run to its next stop. */
export function record(runId: string, options: ActOptions, act: (client: Client) => Promise<unknown>): Promise<void> {
  return withClient({ worker: options.wait }, async (client) => {
    const { seq } = await client.runs.follow.query({ runId, after: null });
    await act(client);
    if (options.wait) report(await follow(client, runId, { after: seq }), options);
    else console.error("Recorded.");
  });
}

export function sign(runId: string, options: ActOptions & { plan?: number }): Promise<void> {
  return record(runId, options, async (client) => {
    const version = options.plan ?? (await client.views.plan.query({ runId })).versions.at(-1)?.version ?? 1;
    await client.plans.sign.mutate({ runId, version });
  });
}

export function revise(runId: string, text: string, options: ActOptions): Promise<void> {
  return record(runId, options, async (client) =>
    client.plans.revise.mutate({ runId, message: await attachFiles(client, { runId }, { ...options, text }) }),
  );
}

export function answer(
  runId: string,
  text: string,
  options: ActOptions & { question?: string; overrule?: boolean },
): Promise<void> {
  const { question, overrule } = options;
  return record(runId, options, async (client) => {
    const answer = await attachFiles(client, { runId }, { ...options, text });
    await client.runs.answer.mutate({ runId, answer, question, overrule });
  });
}

async function headOf(client: Client, runId: string): Promise<string> {
  const { head } = await client.runs.standing.query({ runId });
  if (!head)
    throw new MillwrightError("conflict", `Nothing has merged in this run. See \`millwright status ${runId}\`.`);
  return head;
}

/** The S3s that an approval could waive now. */
async function openS3s(client: Client, runId: string): Promise<string[]> {
  const { needs } = await client.runs.standing.query({ runId });
  return needs.flatMap(({ approval }) => approval?.waives ?? []);
}

export function approve(
  runId: string,
  options: ActOptions & { commit?: string; waive?: string; findings?: string[] },
): Promise<void> {
  const { waive: reason, findings } = options;
  if (findings && reason === undefined)
    throw new MillwrightError("invalid", "--findings names what --waive waives. Add --waive with your reason.");
  return record(runId, options, async (client) => {
    const head = await headOf(client, runId);
    const { commit = head } = options;
    const ids = findings ?? (await openS3s(client, runId));
    const waive = reason !== undefined && ids.length > 0 ? { ids, reason } : undefined;
    if (!waive && ids.length > 0) {
      const open = `${ids.join(", ")} ${ids.length > 1 ? "are" : "is"} open`;
      throw new MillwrightError(
        "conflict",
        `The merge cannot be approved. ${open}. To waive and approve, add --waive REASON.`,
      );
    }
    await client.runs.approve.mutate({ runId, commit: head.startsWith(commit) ? head : commit, waive });
    console.error(`${waive ? `Waived ${ids.join(", ")}. ` : ""}Approved ${head}.`);
  });
}

export function drop(runId: string, issue: string, options: ActOptions & { reason: string }): Promise<void> {
  return record(runId, options, async (client) => {
    const { ifDropped } = await client.views.issue.query({ runId, issue });
    await client.issues.drop.mutate({ runId, issue, reason: options.reason });
    console.error(ifDropped);
  });
}

export function followUp(follows: string, text: string, options: ActOptions & { yes?: boolean }): Promise<void> {
  // Filing asks a worker whether the project can be reached.
  return withClient({ worker: true }, async (client) => {
    const { projectId } = (await client.views.run.query({ runId: follows })).head;
    const brief = await attachFiles(client, { projectId }, { ...options, text });
    const { runId } = await client.briefs.file.mutate({ projectId, brief, follows, autoSign: options.yes });
    if (options.wait) report(await follow(client, runId, { after: 0 }), options);
    else console.log(options.json ? JSON.stringify({ runId }) : runId);
  });
}

export function assign(runId: string, key: string, person: string): Promise<void> {
  return record(runId, { wait: false }, async (client) => {
    const assigneeId = person === "nobody" ? null : pickPerson(await client.team.people.query(), person);
    await client.runs.assign.mutate({ runId, key, assigneeId });
  });
}

export function requestChanges(
  runId: string,
  text: string,
  options: ActOptions & { file?: string; line?: number; issue?: string },
): Promise<void> {
  const { file, line, issue } = options;
  if (line && !file) throw new MillwrightError("invalid", "--line needs the file too. Add --file.");
  return record(runId, options, async (client) =>
    client.issues.requestChanges.mutate({
      runId,
      commit: await headOf(client, runId),
      comments: [{ text: await attachFiles(client, { runId }, { ...options, text }), file, line, issue }],
    }),
  );
}

export function retry(
  runId: string,
  issue: string | undefined,
  options: ActOptions & { guidance?: string },
): Promise<void> {
  return record(runId, options, async (client) => {
    if (issue) {
      const text = await attachFiles(client, { runId }, { ...options, text: options.guidance ?? "" });
      return client.issues.sendBack.mutate({ runId, issue, text });
    }
    if (options.guidance || options.attach)
      throw new MillwrightError("invalid", "Guidance goes to one issue's coder. Name the issue after the run.");
    await client.runs.resume.mutate({ runId });
    for (const { kind, subject } of (await client.runs.standing.query({ runId })).needs) {
      if (kind === "stuck" && subject) await client.runs.retryWork.mutate({ runId, key: subject });
    }
  });
}

export function pause(runId: string, issue: string | undefined, paused: boolean, options: ActOptions): Promise<void> {
  return record(runId, options, (client) =>
    issue
      ? client.issues.pause.mutate({ runId, issue, paused })
      : (paused ? client.runs.pause : client.runs.resume).mutate({ runId }),
  );
}
