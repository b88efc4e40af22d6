import type { ComparisonTable } from "@/server/comparisons/read-comparison";
import { withClient } from "../runs/client";
import { follow } from "../runs/report";
import { type Format, print } from "../runs/terminal";
import { table } from "./output";

function describe({ variants, trials }: ComparisonTable): string {
  const scores = variants.map(({ name, passed, plans, merged, issues, attempts, tokens, costUsd, ms }) => [
    name,
    `${passed}/${plans}`,
    `${merged}/${issues}`,
    attempts,
    tokens,
    costUsd === null ? "unknown" : `$${costUsd.toFixed(4)}`,
    `${(ms / 1_000).toFixed(1)} s`,
  ]);
  const problems = trials.flatMap(({ runId, title, variant, problem, running }) =>
    problem || running
      ? [`\n${variant} on "${title}" (run ${runId}): ${problem ?? "It is paused, or waits for its model."}`]
      : [],
  );
  return [
    table([["variant", "plans passed", "issues passed", "attempts", "tokens", "cost", "time"], ...scores]),
    ...problems,
  ].join("\n");
}

export async function compare(options: Format & { run: string[]; variant: string[] }): Promise<void> {
  const { run: runIds, variant: variants } = options;
  const result = await withClient({ worker: true }, async (client) => {
    const { projectId } = (await client.views.run.query({ runId: runIds[0] ?? "" })).head;
    const { id } = await client.comparisons.start.mutate({ projectId, runIds, variants });
    const { trials } = await client.comparisons.get.query({ id });
    await Promise.all(
      trials.map(({ runId, variant }) => follow(client, runId, { after: null, label: `${variant}: ` })),
    );
    return client.comparisons.get.query({ id });
  });
  print(result, options, describe);
}
