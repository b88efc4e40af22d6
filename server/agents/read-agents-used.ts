import { pool } from "@/server/platform/db/pool";
import { runStream } from "@/server/platform/log/streams";
import { listAgents } from "./read-agents";

interface AgentUsed {
  attempt: number;
  version: string;
  /** Null for a built-in agent that an upgrade has since changed. */
  name: string | null;
  number: number | null;
}

/** The agents that worked on each attempt of an issue, by the version that each of their prompts recorded. */
export async function readAgentsUsed({ runId, issue }: { runId: string; issue: string }): Promise<AgentUsed[]> {
  const [{ rows }, current] = await Promise.all([
    pool().query<AgentUsed>(
      `SELECT u.attempt, u.version, v.name, v.number FROM (
         SELECT w.attempt, e.data->>'agent' AS version, min(e.seq) AS seq, min(e.at) AS at
         FROM "Event" e JOIN "Work" w ON w.id = e.data->>'work'
         WHERE e.stream = $1 AND split_part(e.thread, ':', 2) = $2 AND w."issueKey" = $2
           AND w.attempt IS NOT NULL AND e.data->>'agent' IS NOT NULL
         GROUP BY 1, 2) u
       LEFT JOIN LATERAL (SELECT name, number FROM "AgentVersion" WHERE version = u.version AND at <= u.at
                          ORDER BY number DESC LIMIT 1) v ON true
       ORDER BY u.seq`,
      [runStream(runId), issue],
    ),
    listAgents(),
  ]);
  return rows.map((row) => {
    const builtIn = current.find((each) => each.builtIn && each.version === row.version);
    return builtIn ? { ...row, name: builtIn.name, number: 0 } : row;
  });
}
