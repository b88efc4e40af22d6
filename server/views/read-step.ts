import type { Turn } from "@/server/core/agents/turn";
import { MillwrightError } from "@/server/core/errors";
import type { RunEventData } from "@/server/core/run/events";
import { sideThreads } from "@/server/core/run/task";
import type { Work } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { runStream } from "@/server/platform/log/streams";
import type { TurnPreview } from "./live-run";
import { previewTurn } from "./preview-turn";
import { isOfWork, type PlacedValidation, readValidations } from "./read-validations";

const PAGE = 60;

interface StepAddress {
  runId: string;
  step: string;
}

async function readWork({ runId, step }: StepAddress): Promise<Work> {
  const work = await prisma().work.findFirst({ where: { runId, id: step } });
  if (!work) throw new MillwrightError("not-found", "This run has no such step. Choose one from its list.");
  return work;
}

/** The latest turns of a step's conversation that come before `before`. */
export async function readTurns(
  options: StepAddress & { before?: number },
): Promise<{ turns: TurnPreview[]; more: boolean }> {
  const { kind, thread, requestedAt, endedAt } = await readWork(options);
  if (!thread) return { turns: [], more: false };
  const events = await prisma().event.findMany({
    where: {
      stream: runStream(options.runId),
      OR: [{ thread }, ...sideThreads({ kind, thread }).map((startsWith) => ({ thread: { startsWith } }))],
      seq: { lt: options.before },
      at: { gte: requestedAt, lte: endedAt ?? undefined },
    },
    orderBy: { seq: "desc" },
    take: PAGE + 1,
  });
  return { turns: events.slice(0, PAGE).reverse().map(previewTurn), more: events.length > PAGE };
}

export async function readTurn({ runId, seq }: { runId: string; seq: number }): Promise<Turn> {
  const event = await prisma().event.findUnique({ where: { stream_seq: { stream: runStream(runId), seq } } });
  if (event?.type !== "turn") throw new MillwrightError("not-found", `Event ${seq} of this run is not a turn.`);
  return (event.data as unknown as RunEventData["turn"]).turn;
}

export async function readStepValidations(address: StepAddress): Promise<PlacedValidation[]> {
  const work = await readWork(address);
  const validations = await readValidations({ runId: work.runId, issueKey: work.issueKey, attempt: work.attempt });
  return validations.filter((validation) => isOfWork(validation, work));
}
