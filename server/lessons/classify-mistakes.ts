import { parse } from "yaml";
import type { Mistake } from "@/server/core/library/lesson";
import { classify, type Taxonomy, taxonomySchema } from "@/server/core/library/taxonomy";
import type { Finding } from "@/server/core/run/findings/state";
import { describeDefect } from "@/server/core/run/issues/describe-failures";
import type { Failure } from "@/server/core/run/issues/state";
import { pool } from "@/server/platform/db/pool";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";
import { readPackageFile } from "@/server/platform/paths";

const MAX_SUMMARY = 3_000;
const READ_AT_ONCE = 100;

/** The failed attempts and confirmed findings of the run `r` that have no category yet. Nits are no mistakes. */
export const UNCLASSIFIED = `
  SELECT * FROM (
    SELECT 'attempt' AS kind, 'A' || seq AS id, "issueKey", at,
      (SELECT data->'failure' FROM "Event" e WHERE e.stream = 'run:' || r.id AND e.seq = f.seq) AS what
    FROM "Failure" f WHERE f."runId" = r.id
    UNION ALL
    SELECT 'finding', id, coalesce(state->>'issue', state->>'raisedOn'), at, state FROM "Finding" f
    WHERE f."runId" = r.id AND severity <> 'S4' AND (status IN ('open', 'sent-back', 'fixed', 'waived')
      OR status = 'superseded' AND (rule IS NOT NULL OR state::jsonb->'votes' @> '[{"verdict": "confirmed", "counts": true}]'))
  ) made WHERE NOT EXISTS (SELECT FROM "Mistake" m WHERE m."runId" = r.id AND m.id = made.id)`;

type Made = Pick<Mistake, "id" | "projectId" | "kind" | "issueKey"> & { at: Date; what: Failure | Finding };

export function readTaxonomy(): Taxonomy {
  return taxonomySchema.parse(parse(readPackageFile("agents/taxonomy.yml")));
}

/** Gives each mistake the taxonomy's default category, which stands if the scribe never answers. */
export function classifyMistakes(runId: string): Promise<void> {
  const taxonomy = readTaxonomy();
  return changeLibrary(async () => {
    const { rows } = await pool().query<Made>(
      `SELECT r."projectId", m.* FROM "Run" r, LATERAL (${UNCLASSIFIED}) m WHERE r.id = $1`,
      [runId],
    );
    return rows.map(({ what, at, ...made }) => {
      const [text, signs] =
        "cause" in what ? [what.text, [what.cause]] : [describeDefect(what), [what.rule ?? null, what.source]];
      const unread = { read: false, lessonIds: [], repeats: [] };
      const category = classify(taxonomy, signs);
      return {
        type: "mistake.classified",
        data: { ...made, ...unread, runId, category, summary: text.slice(0, MAX_SUMMARY), at: at.getTime() },
      };
    });
  });
}

export async function unreadMistakes(runId: string): Promise<Mistake[]> {
  const rows = await prisma().mistake.findMany({
    where: { runId, read: false },
    orderBy: [{ at: "asc" }, { id: "asc" }],
    take: READ_AT_ONCE,
  });
  return rows.map((row) => ({ ...row, at: row.at.getTime() }) as Mistake);
}
