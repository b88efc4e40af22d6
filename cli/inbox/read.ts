import { stringify } from "yaml";
import { MillwrightError } from "@/server/core/errors";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { expectedCostLine } from "@/server/core/run/plan/describe-cost";
import { setupLines } from "@/server/core/settings/describe-settings";
import { SETUP_KEYS } from "@/server/core/settings/settings-change";
import { plural } from "@/server/core/text/format";
import { say } from "../library/output";
import { isRemote, withClient } from "../runs/client";
import { approveCommand, describeNeeds } from "../runs/describe-needs";
import { type Format, indent, plain, print } from "../runs/terminal";
import { describeItems } from "./describe-items";

export function status(runId: string | undefined, format: Format): Promise<void> {
  return withClient({ worker: false }, async (client) => {
    if (runId) {
      const standing = await client.runs.standing.query({ runId });
      const { title, branch, issues, needs } = standing;
      const rows = issues.map(
        (issue) => `${issue.status.padEnd(9)} ${issue.key} (${plural(issue.attempts, "attempt")})`,
      );
      const text = [
        `${title}: ${standing.status}${branch ? `, on ${branch}` : ""}`,
        indent(rows.join("\n")),
        describeNeeds(runId, needs),
      ];
      return print(standing, format, () => text.filter(Boolean).join("\n"));
    }
    const { items } = await client.views.runs.query({ limit: 50 });
    const rows = items.map(
      (run) => `${run.id}  ${run.status.padEnd(11)} ${`${run.issuesMerged}/${run.issuesTotal}`.padEnd(7)} ${run.title}`,
    );
    print(items, format, () => rows.join("\n") || "There are no runs yet. Start one with `millwright run`.");
  });
}

export async function inbox({ mine, ...format }: Format & { mine?: boolean }): Promise<void> {
  if (mine && !isRemote())
    throw new MillwrightError("invalid", "--mine needs to know who you are. Set MILLWRIGHT_URL and MILLWRIGHT_TOKEN.");
  const { items, more, blocks } = await withClient({ worker: false }, async (client) => {
    const page = await client.views.inbox.query({ mine, limit: 2_000 });
    return { ...page, blocks: format.json ? [] : await describeItems(client, page.items) };
  });
  print(items, format, () => blocks.join("\n\n") || "Nothing is waiting.");
  if (more) console.error(`These are the oldest ${items.length}; more are waiting.`);
}

export function plan(runId: string): Promise<void> {
  return say(async (client) => {
    const { plan: latest, setupAgent } = await client.views.plan.query({ runId });
    if (!latest) throw new MillwrightError("not-found", "The run has no plan yet.");
    const { version, standing, draft, analysis, settings, onBase, doubts, review, expectedCost, budgetUsd } = latest;
    const { gates, limits } = settings;
    const setup = SETUP_KEYS.map((key) => [key, setupLines(settings, key).length > 0 ? settings[key] : undefined]);
    const checked = {
      expectedCost: expectedCost ? expectedCostLine(expectedCost, budgetUsd) : undefined,
      criticalPath: analysis?.schedule.criticalPath,
      warnings: analysis?.warnings,
      review,
      setupAgent: setupAgent
        ? { says: setupAgent.summary ?? "It is at work.", calledFor: setupAgent.failure, proposed: setupAgent.proposed }
        : undefined,
      testFiles: onBase?.testFiles && describeTestFiles(onBase.testFiles, Infinity),
      alreadyRed: onBase?.alreadyRed,
      redChecks: latest.redChecks.length > 0 ? latest.redChecks : undefined,
      droppedGates: onBase?.dropped.length ? onBase.dropped : undefined,
      ciChecksWithoutGate: latest.ungated?.length ? latest.ungated : undefined,
      doubts,
    };
    return stringify(
      { version, standing, ...draft, ...Object.fromEntries(setup), gates, limits, ...checked },
      { aliasDuplicateObjects: false },
    );
  });
}

export function evidence(runId: string): Promise<void> {
  return withClient({ worker: false }, async (client) => {
    // The commit is read first, so that the command never names a later commit than the report does.
    const { needs } = await client.runs.standing.query({ runId });
    const due = needs.map((need) => approveCommand(runId, need)).find(Boolean);
    console.log(plain((await client.views.evidence.query({ runId })).markdown));
    if (due) console.error(`To approve this commit:\n  $ millwright ${due}`);
  });
}
