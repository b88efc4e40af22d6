import { type Cost, sumCosts } from "@/server/core/models/cost";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { Failure } from "@/server/core/run/issues/state";
import { formatDuration, formatUsd, plural } from "@/server/core/text/format";
import type { ReportPeriod } from "./period";
import {
  bullets,
  CAUSES,
  costTable,
  costText,
  count,
  documentOf,
  type LinkWriter,
  roleAndModelTables,
  section,
  statusText,
  table,
  text,
  timeOf,
} from "./report-parts";

export interface PeriodFacts extends ReportPeriod {
  /** Null for all that the reader can see. */
  project: { id: string; name: string } | null;
  /** Of the runs filed in the period. */
  filed: { day: string; status: string; count: number }[];
  medianReadyMs: number | null;
  newest: {
    id: string;
    title: string;
    project: string;
    status: string;
    filedAt: Date;
    issuesMerged: number;
    issuesTotal: number;
    costUsd: number | null;
  }[];
  /** The rest is what happened in the period, whenever its run was filed. */
  merged: { day: string; count: number }[];
  failures: { day: string; cause: Failure["cause"]; counted: boolean; count: number }[];
  mostRetried: { runId: string; title: string; key: string; count: number }[];
  dailySpending: (Cost & { day: string })[];
  spending: (Cost & { projectId: string; project: string | null; role: string; model: string })[];
}

function total(groups: { count: number }[]): number {
  return groups.reduce((sum, group) => sum + group.count, 0);
}

function summary({ project, filed, medianReadyMs, merged, failures, spending }: PeriodFacts, link: LinkWriter): string {
  const statuses = [...new Set(filed.map(({ status }) => status))]
    .sort()
    .map((name) => `${statusText(name)}: ${count(total(filed.filter(({ status }) => status === name)))}`);
  const spent = sumCosts(spending);
  return bullets([
    `**Project:** ${project ? link(project.name, `/projects/${project.id}`) : "all that you can see"}`,
    `**Filed:** ${plural(total(filed), "run")}${statuses.length > 0 ? ` (now ${statuses.join(", ")})` : ""}`,
    medianReadyMs !== null && `**Median time to ready:** ${formatDuration(medianReadyMs)}`,
    `**Merged:** ${plural(total(merged), "run")}`,
    `**Retries:** ${plural(total(failures), "failed attempt")}`,
    `**Cost:** ${costText(spent)} (${count(spent.tokens)} tokens)`,
  ]);
}

/** A row a day or, where they would not fit, a row a month. Those on which nothing happened are left out. */
function timeline({ filed, merged, failures, dailySpending }: PeriodFacts): string {
  const days = new Set([...filed, ...merged, ...failures, ...dailySpending].map(({ day }) => day));
  const isByMonth = days.size > 92;
  const spans = new Set([...days].sort().map((day) => (isByMonth ? day.slice(0, 7) : day)));
  const rows = [...spans].map((span) => {
    const within = <T extends { day: string }>(all: T[]): T[] => all.filter(({ day }) => day.startsWith(span));
    const counts = [filed, merged, failures].map((groups) => count(total(within(groups))));
    return [span, ...counts, costText(sumCosts(within(dailySpending)))];
  });
  return table([`${isByMonth ? "Month" : "Day"} (UTC)`, "Filed", "Merged", "Failed attempts", "Cost"], rows);
}

function retries({ failures, mostRetried }: PeriodFacts, link: LinkWriter): string[] {
  const causes = Object.entries(CAUSES).flatMap(([name, label]) => {
    const own = failures.filter(({ cause }) => cause === name);
    return own.length > 0 ? [[label, count(total(own)), count(total(own.filter(({ counted }) => !counted)))]] : [];
  });
  const issues = mostRetried.map(({ runId, title, key, count: failed }) => [
    link(key, issuePath(runId, key)),
    link(title, `/runs/${runId}`),
    count(failed),
  ]);
  return [
    table(["Cause", "Failed attempts", "Not the coder's fault"], causes),
    table(["Most retried issue", "Run", "Failed attempts"], issues),
  ];
}

function runTable({ newest, filed }: PeriodFacts, link: LinkWriter): string {
  const rows = newest.map(({ id, title, project, status, filedAt, issuesMerged, issuesTotal, costUsd }) => [
    link(title, `/runs/${id}`),
    text(project),
    timeOf(filedAt.getTime()).slice(0, -3),
    statusText(status),
    `${issuesMerged} of ${issuesTotal}`,
    formatUsd(costUsd),
  ]);
  return table(["Run", "Project", "Filed (UTC)", "Status", "Issues merged", "Cost so far"], rows, total(filed));
}

export function periodReport(facts: PeriodFacts, link: LinkWriter): string {
  const { from, to, project, spending } = facts;
  // Projects are grouped by their link, as two projects may have one name.
  const byProject = costTable("Project", spending, (part) =>
    part.project === null ? "No project" : link(part.project, `/projects/${part.projectId}`),
  );
  const costs = [project ? "" : byProject, ...roleAndModelTables(spending)];
  return documentOf([
    `# Report: ${from === to ? from : `${from} to ${to}`}`,
    summary(facts, link),
    section("Timeline", [timeline(facts)], "Nothing happened in this period."),
    section("Retries", retries(facts, link), "No attempt failed."),
    section("Cost", costs, "No model was called."),
    section("Runs", [runTable(facts, link)], "No brief was filed."),
  ]);
}
