import { setTimeout } from "node:timers/promises";
import { MillwrightError } from "@/server/core/errors";
import type { Advice } from "@/server/core/library/lesson";
import type { LessonDecision } from "@/server/lessons/decide-lesson";
import type { ListedLesson } from "@/server/lessons/read-lessons";
import { type Client, isRemote } from "../runs/client";
import { indent } from "../runs/terminal";
import { say, sayOfProject } from "./output";

const ASK_EVERY_MS = 500;

function describeLesson(lesson: ListedLesson): string {
  const { id, status, project, category, document, roles, paths, evidence, uses, recurrences, text } = lesson;
  const reach = document
    ? `A change to ${document}.`
    : `For ${roles.join(", ")} in ${paths.join(", ") || "every path"}. Uses: ${uses}. Recurrences: ${recurrences}.`;
  return `${id}  ${status}  ${project}  ${category}\n${indent(`${text}\n${reach} Mistakes: ${evidence}.`)}`;
}

export function list({ repo, json }: { repo?: string; json?: boolean }): Promise<void> {
  const read = async ({ lessons }: Client, projectId?: string): Promise<string> => {
    const all = await lessons.list.query({ projectId });
    return json ? JSON.stringify(all) : all.map(describeLesson).join("\n\n") || "There are no lessons.";
  };
  return repo ? sayOfProject({ repo }, read) : say(read);
}

export function decide(id: string, decision: LessonDecision["decision"], advice: Partial<Advice>): Promise<void> {
  return say(async ({ lessons }) => {
    const find = async (): Promise<ListedLesson> => {
      const [lesson] = await lessons.list.query({ id });
      if (!lesson)
        throw new MillwrightError("not-found", `There is no lesson "${id}". \`millwright lessons\` lists them.`);
      return lesson;
    };
    const lesson = await find();
    await lessons.decide.mutate({ projectId: lesson.projectId, id, decision, advice, shown: lesson });
    return describeLesson(await find());
  });
}

async function scribeAndWait({ lessons }: Client, runId: string): Promise<string> {
  const ids = await lessons.sendScribe.mutate({ runId });
  if (ids.length === 0) return "The scribe has nothing more to write about this run.";
  for (; ; await setTimeout(ASK_EVERY_MS)) {
    const jobs = (await lessons.scribings.query({ runId })).filter(({ id }) => ids.includes(id));
    if (jobs.some(({ ended }) => !ended)) continue;
    if (jobs.some(({ problem }) => problem)) process.exitCode = 1;
    return jobs
      .map(({ topic, problem }) => (problem ? `No ${topic}: ${problem}` : `Done. See \`millwright ${topic}\`.`))
      .join("\n");
  }
}

export function scribe({ run: runId }: { run: string }): Promise<void> {
  return say(async (client) => {
    const worker = isRemote() ? null : await (await import("@/workers/start-worker")).startWorker("standing");
    return scribeAndWait(client, runId).finally(() => worker?.stop());
  });
}
