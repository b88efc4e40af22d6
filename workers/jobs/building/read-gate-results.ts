import type { Validation } from "@/server/core/gates/validation";
import { must } from "@/server/core/run/lookup";
import { pool } from "@/server/platform/db/pool";
import { readBlob } from "@/server/platform/log/blobs";

const LOG_TAIL = 4_000;

/** The latest result of each gate on a commit, as a reviewer is shown them. */
export async function readGateResults(
  runId: string,
  commit: string,
): Promise<{ text: string; screenshots: { name: string; png: Buffer }[] }> {
  const { rows } = await pool().query<{ state: Validation }>(
    `SELECT state FROM "Validation" WHERE "runId" = $1 AND state->>'commit' = $2 ORDER BY number`,
    [runId, commit],
  );
  const latest = [...new Map(rows.map(({ state }) => [`${state.purpose} ${state.gate}`, state])).values()];
  const texts = latest.map(async ({ gate, purpose, status, summary, failure, log, failedTests }) => {
    const output = failure ?? (log && purpose === "gate" ? (await readBlob(log))?.toString().slice(-LOG_TAIL) : "");
    // A runner's own output often names no test that passes, and the reviewer has to cite some.
    const names =
      purpose === "red-proof" ? failedTests.map((name) => `Fails without the change: ${name}\n`).join("") : "";
    return `${gate} (${purpose}): ${status}. ${summary}\n${names}${output ?? ""}`;
  });
  const shots = latest
    .flatMap(({ screenshots }) => screenshots)
    .map(async ({ name, blob }) => ({ name, png: must(await readBlob(blob), "screenshot") }));
  return { text: (await Promise.all(texts)).join("\n\n"), screenshots: await Promise.all(shots) };
}
