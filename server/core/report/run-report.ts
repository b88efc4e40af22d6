import type { Cost } from "@/server/core/models/cost";
import { issuePath } from "@/server/core/run/issues/issue-path";
import { formatDuration, plural } from "@/server/core/text/format";
import { markdownCode } from "../evidence/markdown-text";
import { issuesInOrder } from "../run/lookup";
import { standingOf } from "../run/outcome";
import type { Run } from "../run/state";
import {
  bullets,
  CAUSES,
  costText,
  count,
  documentOf,
  type LinkWriter,
  roleAndModelTables,
  section,
  statusText,
  table,
  text,
} from "./report-parts";
import { type RunAct, timelineTable } from "./run-timeline";

export interface RunFacts {
  run: Run;
  projectName: string;
  acts: RunAct[];
  spending: (Cost & { role: string; model: string })[];
}

function summary({ run, projectName }: RunFacts, link: LinkWriter): string {
  const { id, status, meter, readyAt, filedAt, forge } = run;
  const { issues, branch } = standingOf(run);
  const live = issues.filter((issue) => issue.status !== "dropped");
  const merged = live.filter((issue) => issue.status === "merged").length;
  const estimated = meter.estimatedCalls > 0 ? `, ${plural(meter.estimatedCalls, "call")} estimated` : "";
  const outside = (label: string, url?: string): string[] =>
    url && /^https?:\/\//.test(url) && URL.canParse(url) ? [`[${label}](<${new URL(url).href}>)`] : [];
  const links = [
    link("Activity", `/runs/${id}`),
    link("Plan", `/runs/${id}/plan`),
    link("Evidence", `/runs/${id}/merge`),
    ...outside("Pull request", forge.pull?.url),
  ];
  return bullets([
    `**Project:** ${link(projectName, `/projects/${run.projectId}`)}`,
    `**Status:** ${statusText(status)}, with ${merged} of ${plural(live.length, "issue")} merged`,
    readyAt !== null && `**Ready after:** ${formatDuration(readyAt - filedAt)}`,
    branch && `**Branch:** ${markdownCode(branch)}`,
    `**Cost:** ${costText(meter.total)} (${count(meter.total.tokens)} tokens${estimated})`,
    `**Links:** ${links.join(" · ")}`,
  ]);
}

function issueTable(run: Run, link: LinkWriter): string {
  const rows = issuesInOrder(run).map(({ contract, status, block, attempts, spending }) => [
    link(contract.key, issuePath(run.id, contract.key)),
    text(contract.title),
    block ? "blocked" : status,
    count(attempts.length),
    costText(spending),
  ]);
  return table(["Issue", "Title", "Status", "Attempts", "Cost"], rows);
}

function retryTable(run: Run, link: LinkWriter): string {
  const rows = issuesInOrder(run).flatMap(({ contract: { key }, attempts }) =>
    attempts.flatMap(({ number, failure }) => {
      if (!failure) return [];
      const cause = `${CAUSES[failure.cause]}${failure.counted ? "" : " (not the coder's fault)"}`;
      return [[link(key, issuePath(run.id, key)), count(number), cause, text(failure.text)]];
    }),
  );
  return table(["Issue", "Attempt", "Cause", "What failed"], rows);
}

export function runReport(facts: RunFacts, link: LinkWriter): string {
  const { run, acts, spending } = facts;
  const needs = Object.values(run.inbox).map(({ title, detail }) => [text(title), text(detail)]);
  return documentOf([
    `# Report: ${text(run.title)}`,
    summary(facts, link),
    section("Waiting for a person", [table(["Need", "Detail"], needs)]),
    section("Timeline", [timelineTable(run, acts)]),
    section("Issues", [issueTable(run, link)], "No plan has been signed."),
    section("Retries", [retryTable(run, link)], "No attempt failed."),
    section("Cost", roleAndModelTables(spending), "No model was called."),
  ]);
}
