import { type Cost, hitRateOf, sumCosts } from "@/server/core/models/cost";
import type { Failure } from "@/server/core/run/issues/state";
import { formatPercent, formatUsd, shorten } from "@/server/core/text/format";
import { markdownText } from "../evidence/markdown-text";

/** A longer table is cut, so that a report stays quick to read and to draw. */
export const MAX_ROWS = 200;
const MAX_CELL = 160;

export const CAUSES: Record<Failure["cause"], string> = {
  contract: "Contract check",
  gate: "Red gate",
  review: "Review",
  train: "Merge train",
  conflict: "Conflict",
  person: "Sent back by a person",
};

/** Whatever a person or a model wrote goes through this. */
export function text(raw: string): string {
  const line = raw.slice(0, 2_000).replace(/\s+/g, " ").trim();
  return markdownText(shorten(line, MAX_CELL));
}

/** `path` is one of the dashboard's, with its parts already encoded. */
export type LinkWriter = (label: string, path: string) => string;

export function linksTo(dashboard: string): LinkWriter {
  return (label, path) => `[${text(label)}](<${dashboard}${path}>)`;
}

export function count(amount: number): string {
  return Math.round(amount).toLocaleString("en");
}

export function timeOf(at: number): string {
  return new Date(at).toISOString().slice(0, 19).replace("T", " ");
}

export function statusText(status: string): string {
  return status === "needs-human" ? "needs a person" : status;
}

/** A sum with an unknown price in it is unknown, though it has a floor. */
export function costText({ usd, unpricedCalls }: Pick<Cost, "usd" | "unpricedCalls">): string {
  if (unpricedCalls === 0) return formatUsd(usd);
  return usd >= 0.01 ? `Unknown, at least ${formatUsd(Math.floor(usd * 100 + 1e-6) / 100)}` : "Unknown";
}

/** Cells are Markdown already. `total` is how many rows there are, where only the first were read. */
export function table(head: string[], rows: string[][], total = rows.length): string {
  if (rows.length === 0) return "";
  const shown = rows.slice(0, MAX_ROWS);
  const lines = [head, head.map(() => "---"), ...shown].map((cells) => `| ${cells.join(" | ")} |`);
  return lines.join("\n") + (total > shown.length ? `\n\n${count(total - shown.length)} more are not shown.` : "");
}

/** `parts` summed by the Markdown that names each, the dearest first. */
export function costTable<Part extends Cost>(heading: string, parts: Part[], nameOf: (part: Part) => string): string {
  const sums = new Map<string, Cost>();
  for (const part of parts) {
    const name = nameOf(part);
    sums.set(name, sumCosts([part, sums.get(name) ?? sumCosts([])]));
  }
  const rows = [...sums]
    .sort(([first, a], [second, b]) => b.usd - a.usd || b.tokens - a.tokens || first.localeCompare(second))
    .map(([name, sum]) => [name, count(sum.calls), count(sum.tokens), costText(sum), formatPercent(hitRateOf(sum))]);
  return table([heading, "Calls", "Tokens", "Cost", "Cache hits"], rows);
}

export function roleAndModelTables(parts: (Cost & { role: string; model: string })[]): string[] {
  return [costTable("Role", parts, ({ role }) => text(role)), costTable("Model", parts, ({ model }) => text(model))];
}

export function bullets(lines: (string | false | null)[]): string {
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");
}

export function section(title: string, blocks: string[], empty = ""): string {
  const body = blocks.filter(Boolean).join("\n\n") || empty;
  return body && `## ${title}\n\n${body}`;
}

export function documentOf(blocks: string[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
