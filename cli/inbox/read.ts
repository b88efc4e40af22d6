import { stringify } from "yaml";
import { MillwrightError } from "@/server/core/errors";
import { withClient } from "../runs/client";
import { describeNeeds } from "../runs/describe-needs";
import { indent, plain } from "../runs/terminal";

export function status(runId: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withClient({ worker: false }, async (client) => {
    if (runId) {
      const standing = await client.runs.standing.query({ runId });
      const { title, branch, issues, needs } = standing;
      const rows = issues.map((issue) => `${issue.status.padEnd(9)} ${issue.key} (${issue.attempts} attempt(s))`);
      const text = [
        `${title}: ${standing.status}${branch ? `, on ${branch}` : ""}`,
        indent(rows.join("\n")),
        describeNeeds(runId, needs),
      ];
      return console.log(json ? JSON.stringify(standing) : plain(text.filter(Boolean).join("\n")));
    }
    const { items } = await client.views.runs.query({ limit: 50 });
    if (json) return console.log(JSON.stringify(items));
    const rows = items.map(
      (run) => `${run.id}  ${run.status.padEnd(11)} ${`${run.issuesMerged}/${run.issuesTotal}`.padEnd(7)} ${run.title}`,
    );
    console.log(plain(rows.join("\n")) || "There are no runs yet. Start one with `millwright run`.");
  });
}

export function plan(runId: string): Promise<void> {
  return withClient({ worker: false }, async (client) => {
    const latest = (await client.views.plan.query({ runId })).plan;
    if (!latest) throw new MillwrightError("not-found", "The run has no plan yet.");
    const { version, standing, draft, analysis, settings, onBase, doubts, review } = latest;
    const { setup, gates, limits } = settings;
    const checked = {
      criticalPath: analysis?.schedule.criticalPath,
      warnings: analysis?.warnings,
      review,
      alreadyRed: onBase?.alreadyRed,
      doubts,
    };
    console.log(
      plain(
        stringify({ version, standing, ...draft, setup, gates, limits, ...checked }, { aliasDuplicateObjects: false }),
      ),
    );
  });
}

export function evidence(runId: string): Promise<void> {
  return withClient({ worker: false }, async (client) =>
    console.log(plain((await client.views.evidence.query({ runId })).markdown)),
  );
}
