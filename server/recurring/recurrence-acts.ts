import { z } from "zod";
import { readOpenProject, safeTitle } from "@/server/briefs/file-brief";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import type { Recurrence, RecurrenceEvent } from "@/server/core/recurring/recurrence";
import { nextTime, parseTiming } from "@/server/core/recurring/timing";
import { cleanBrief } from "@/server/core/run/plan/brief";
import { can } from "@/server/core/team/permissions";
import { prisma } from "@/server/platform/db/prisma";
import { newId } from "@/server/platform/new-id";
import type { Caller } from "@/server/platform/trpc/context";
import { changeRecurrence } from "./change-recurrence";
import { noSuchRecurrence, readRecurrence } from "./read-recurrences";

const MAX_PER_PROJECT = 50;

export const wordingSchema = z.object({
  title: z.string().max(1_000).optional(),
  brief: z.string(),
  schedule: z.string().max(200),
  timeZone: z.string().max(100),
});
type RecurrenceInput = z.infer<typeof wordingSchema>;

export async function addRecurrence(caller: Caller, given: RecurrenceInput & { projectId: string }): Promise<string> {
  const { projectId } = given;
  const brief = cleanBrief(given.brief);
  const title = await safeTitle({ ...given, brief });
  await readOpenProject(projectId);
  if ((await prisma().recurrence.count({ where: { projectId } })) >= MAX_PER_PROJECT)
    throw new MillwrightError("too-many", `A project may have ${MAX_PER_PROJECT} recurring briefs. Delete one first.`);
  const id = newId();
  await changeRecurrence(id, (_, { at }) => {
    const timing = parseTiming(given, at);
    const data = { id, projectId, title, brief, ...timing, nextAt: nextTime(timing, at), by: caller.actor };
    return { type: "recurrence.added", data };
  });
  return id;
}

async function act(
  { actor, role, projectIds }: Caller,
  id: string,
  decide: (recurrence: Recurrence, at: number) => RecurrenceEvent | null | Promise<RecurrenceEvent>,
): Promise<void> {
  await changeRecurrence(id, (recurrence, { at }) => {
    if (!recurrence || projectIds?.includes(recurrence.projectId) === false) throw noSuchRecurrence(id);
    const { author } = recurrence;
    if (author.id !== actor.id && !can(role, "steer"))
      throw new MillwrightError("forbidden", `Only ${author.name} or a maintainer may change this recurring brief.`);
    return decide(recurrence, at);
  });
}

/** What is not given stays. One that is paused or stopped needs resuming still. */
export async function editRecurrence(
  caller: Caller,
  options: { id: string } & Partial<RecurrenceInput> & Edit<Partial<RecurrenceInput>>,
): Promise<void> {
  const { id, shown, overwrite, ...given } = options;
  const { stopped } = await readRecurrence(id, caller.projectIds);
  const change = { ...given, brief: given.brief === undefined ? undefined : cleanBrief(given.brief) };
  const edit = { what: "this recurring brief", schema: wordingSchema, shown, change, overwrite };
  await act(caller, id, async (before, at) => {
    const current = { title: before.title, brief: before.brief, schedule: before.cron, timeZone: before.timeZone };
    const wording = mergeEdit({ ...edit, current });
    const { brief } = wording;
    const title = await safeTitle(wording);
    const timing = parseTiming(wording, at);
    const isSameTiming = timing.cron === before.cron && timing.timeZone === before.timeZone;
    const nextAt = stopped || before.nextAt === null ? null : isSameTiming ? before.nextAt : nextTime(timing, at);
    const reworded = brief !== before.brief ? { brief } : {};
    return { type: "recurrence.edited", data: { title, ...reworded, ...timing, nextAt, by: caller.actor } };
  });
}

export function pauseRecurrence(caller: Caller, id: string): Promise<void> {
  const by = caller.actor;
  return act(caller, id, ({ title, nextAt }) =>
    nextAt === null ? null : { type: "recurrence.paused", data: { title, by } },
  );
}

/** Times that passed meanwhile get no run. */
export async function resumeRecurrence(caller: Caller, id: string): Promise<void> {
  const { projectId, nextAt } = await readRecurrence(id, caller.projectIds);
  await readOpenProject(projectId);
  await act(caller, id, (before, at) => {
    const data = { title: before.title, nextAt: nextTime(before, at), by: caller.actor };
    return nextAt === null ? { type: "recurrence.resumed", data } : null;
  });
}

export function deleteRecurrence(caller: Caller, id: string): Promise<void> {
  return act(caller, id, ({ title }) => ({ type: "recurrence.deleted", data: { title, by: caller.actor } }));
}
