import { z } from "zod";
import { shorten } from "@/server/core/text/format";
import { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import type { StoredEvent } from "@/server/platform/log/read-events";
import { upcastStored } from "@/server/platform/log/upcast";

const PAGE = 50;
const MAX_DETAIL = 400;

const cursorSchema = z.object({ at: z.date(), stream: z.string(), seq: z.int32() });
type Cursor = z.infer<typeof cursorSchema>;

export interface Act extends Cursor {
  type: string;
  actorName: string;
  runId: string | null;
  runTitle: string | null;
  projectName: string | null;
  /** The event's fields, each cut short. */
  details: Record<string, string>;
}

export const actFilterSchema = z.object({
  projectId: z.string().optional(),
  actorId: z.string().optional(),
  cursor: cursorSchema.nullish(),
});
type Filter = z.infer<typeof actFilterSchema>;

/** What people did, newest first. */
export async function listActs({ projectId, actorId, cursor }: Filter): Promise<{ acts: Act[]; next: Cursor | null }> {
  const conditions = [
    projectId && Prisma.sql`"projectId" = ${projectId}`,
    actorId && Prisma.sql`"actorId" = ${actorId}`,
    cursor && Prisma.sql`at <= ${cursor.at} AND (at, stream, seq) < (${cursor.at}, ${cursor.stream}, ${cursor.seq})`,
  ].map((condition) => condition || Prisma.sql`TRUE`);
  const rows = await prisma().$queryRaw<(Omit<Act, "details"> & { stored: StoredEvent })[]>`
    SELECT a.at, a.stream, a.seq, a.type, a."actorName", a."runId",
      (SELECT title FROM "Run" WHERE id = a."runId") AS "runTitle",
      (SELECT name FROM "Project" WHERE id = a."projectId") AS "projectName",
      (SELECT to_json(e) FROM "Event" e WHERE stream = a.stream AND seq = a.seq) AS stored
    FROM "Act" a WHERE ${Prisma.join(conditions, " AND ")}
    ORDER BY a.at DESC, a.stream DESC, a.seq DESC LIMIT ${PAGE + 1}`;
  const acts = rows
    .slice(0, PAGE)
    .map(({ stored, ...act }) => ({ ...act, details: detailsOf(upcastStored(act.stream, [stored])[0]?.data) }));
  const last = rows.length > PAGE ? acts.at(-1) : undefined;
  return { acts, next: last ? { at: last.at, stream: last.stream, seq: last.seq } : null };
}

function detailsOf({ by: _, ...fields }: { by?: unknown } = {}): Record<string, string> {
  const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, shorten(textOf(value), MAX_DETAIL)]));
}
