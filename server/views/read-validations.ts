import { MillwrightError } from "@/server/core/errors";
import type { Validation } from "@/server/core/gates/validation";
import { EXPIRED } from "@/server/core/storage/retention";
import type { Prisma, Validation as ValidationRow, Work } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { readBlob } from "@/server/platform/log/blobs";

export type PlacedValidation = Validation & Pick<ValidationRow, "issueKey" | "attempt" | "train">;

export async function readValidations(
  where: Prisma.ValidationWhereInput & { runId: string },
): Promise<PlacedValidation[]> {
  const rows = await prisma().validation.findMany({ where, orderBy: { number: "asc" } });
  return rows.map(({ state, runId: _runId, ...place }) => ({ ...(state as unknown as Validation), ...place }));
}

/** Whether this piece of work recorded it. */
export function isOfWork({ train, issueKey, attempt, at }: PlacedValidation, work: Work): boolean {
  const same =
    train === null
      ? work.kind !== "train" && work.issueKey === issueKey && work.attempt === attempt
      : work.key === `train:${train}`;
  return same && at >= Number(work.requestedAt) && (!work.endedAt || at <= Number(work.endedAt));
}

/** A blob is reached only through a validation of the run, never by its hash, so no other run's can be read. */
export async function readValidationBlob(options: {
  runId: string;
  number: number;
  screenshot?: number;
}): Promise<Buffer> {
  const { runId, number, screenshot } = options;
  const [validation] = await readValidations({ runId, number });
  const hash = screenshot === undefined ? validation?.log : validation?.screenshots[screenshot]?.blob;
  const bytes = hash ? await readBlob(hash) : null;
  if (bytes) return bytes;
  if (hash && screenshot === undefined) return Buffer.from(`${EXPIRED}\n`);
  throw new MillwrightError(
    "not-found",
    `Validation ${number} of this run has no such ${screenshot === undefined ? "log" : "screenshot"}.`,
  );
}
