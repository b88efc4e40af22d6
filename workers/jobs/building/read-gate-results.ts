import type { Validation } from "@/server/core/gates/validation";
import { must } from "@/server/core/run/lookup";
import { shorten } from "@/server/core/text/format";
import { pool } from "@/server/platform/db/pool";
import { readBlob } from "@/server/platform/log/blobs";

/** A failure comes whole. Of other logs the end has the totals, and the rest is mostly progress. */
const LOG_TAIL = 1_000;
const MAX_SUMMARY = 300;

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
  const texts = latest.map(async ({ gate, purpose, failure, log, failedTests }) => {
    const output = failure ?? (log && purpose === "gate" ? (await readBlob(log))?.toString().slice(-LOG_TAIL) : "");
    // A runner's own output often names no test that passes, and the reviewer has to cite some.
    const names =
      purpose === "red-proof" ? failedTests.map((name) => `Fails without the change: ${name}\n`).join("") : "";
    return names || output ? `Output of ${gate} (${purpose}):\n${names}${output ?? ""}` : "";
  });
  // Output can be long, and can end in a way that misleads, so the verdicts come last.
  const endings = latest.map(
    ({ gate, purpose, status, summary }) =>
      `- ${gate} (${purpose}): ${status}. ${shorten(summary.replace(/\s+/g, " "), MAX_SUMMARY)}`,
  );
  // A proof runs the gate on other code than the commit's.
  const shots = latest
    .filter(({ purpose }) => purpose === "gate")
    .flatMap(({ screenshots }) => screenshots)
    .map(async ({ name, blob }) => ({ name, png: must(await readBlob(blob), "screenshot") }));
  const parts = [...(await Promise.all(texts)).filter(Boolean), `How each gate ended:\n${endings.join("\n")}`];
  return { text: latest.length > 0 ? parts.join("\n\n") : "", screenshots: await Promise.all(shots) };
}
