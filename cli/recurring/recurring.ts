import { MillwrightError } from "@/server/core/errors";
import { parseTiming } from "@/server/core/recurring/timing";
import { describeSkips, formatInZone } from "@/server/core/recurring/wording";
import type { ListedRecurrence } from "@/server/recurring/read-recurrences";
import { say, sayOfProject } from "../library/output";
import type { Client } from "../runs/client";
import { readBrief } from "../runs/read-brief";
import { type Format, indent } from "../runs/terminal";

interface RecurrenceFlags {
  brief: string;
  schedule: string;
  timeZone?: string;
  title?: string;
}

function describe(recurrence: ListedRecurrence): string {
  const { id, title, projectName, schedule, author, nextAt, stopped, timeZone, lastRun } = recurrence;
  const lines = [
    `${schedule}, in ${projectName}, as ${author.name}`,
    stopped ? `Stopped. ${stopped}` : nextAt === null ? "Paused" : `Next: ${formatInZone(nextAt, timeZone)}`,
    lastRun && `Last run: ${lastRun.id}, ${lastRun.status}`,
    describeSkips(recurrence),
  ];
  return `${id}  ${title}\n${indent(lines.filter(Boolean).join("\n"))}`;
}

async function show({ recurring }: Client, id: string): Promise<string> {
  return describe(await recurring.get.query({ id }));
}

export function list(id: string | undefined, { json }: Format): Promise<void> {
  return say(async ({ recurring }) => {
    const one = id ? await recurring.get.query({ id }) : null;
    if (one) return json ? JSON.stringify(one) : `${describe(one)}\n\n${one.brief}`;
    const all = await recurring.list.query({});
    return json ? JSON.stringify(all) : all.map(describe).join("\n\n") || "No brief recurs.";
  });
}

export async function add({ repo, ...given }: RecurrenceFlags & { repo: string }): Promise<void> {
  const { schedule, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone } = given;
  // A bad schedule is refused before the repository is made a project.
  parseTiming({ schedule, timeZone }, Date.now());
  const brief = await readBrief(given.brief);
  await sayOfProject({ repo, add: "unchecked" }, async (client, projectId) => {
    const { id } = await client.recurring.add.mutate({ ...given, projectId, brief, timeZone });
    return show(client, id);
  });
  console.error("Its runs are filed only while `millwright start` or `millwright worker` is running.");
}

export async function edit(id: string, given: Partial<RecurrenceFlags>): Promise<void> {
  if (Object.keys(given).length === 0)
    throw new MillwrightError("invalid", "Say what to change, with --brief, --schedule, --time-zone or --title.");
  const brief = given.brief && (await readBrief(given.brief));
  await say(async (client) => {
    await client.recurring.edit.mutate({ ...given, id, brief });
    return show(client, id);
  });
}

export function change(id: string, verb: "pause" | "resume" | "delete"): Promise<void> {
  return say(async (client) => {
    await client.recurring[verb].mutate({ id });
    return verb === "delete" ? `Deleted ${id}.` : show(client, id);
  });
}
