import { z } from "zod";
import { wordsOf } from "@/server/core/attachments/attachment";
import { MillwrightError } from "@/server/core/errors";
import { splitFrontMatter } from "@/server/core/text/front-matter";
import { type PlanDraft, planDraftSchema } from "./contract";

export const MAX_BRIEF_CHARACTERS = 200_000;
const MAX_TITLE = 100;

export const triageSchema = z.object({ verdict: z.enum(["accept", "ask", "reject"]), reason: z.string().max(10_000) });
export type Triage = z.infer<typeof triageSchema>;

/** A brief as it is stored, however it was saved. A refusal names its `source`, if that is known. */
export function cleanBrief(text: string, source = "The brief"): string {
  const brief = text.replace(/\r\n?/g, "\n").trim();
  const refuse = (problem: string): never => {
    throw new MillwrightError("invalid", `${source} ${problem}`);
  };
  if (brief === "") refuse("is empty. Write what you want built.");
  if (brief.includes("\0")) refuse("is not plain text. Save it as Markdown in UTF-8.");
  if (brief.length > MAX_BRIEF_CHARACTERS)
    refuse("is longer than 200,000 characters. Split it, or put the bulk in the repository and name the file.");
  return brief;
}

/** The brief's first line with words in it, past any front matter. */
export function titleOf(brief: string): string {
  const lines = wordsOf(splitFrontMatter(brief).body || brief).split("\n");
  const line = lines.find((each) => /[\p{L}\p{N}]/u.test(each)) ?? "Untitled";
  const title = [...line.replace(/^[\s#>*-]+|[\s#]+$/g, "").replace(/\s+/g, " ")];
  if (title.length <= MAX_TITLE) return title.join("");
  const start = title.slice(0, MAX_TITLE - 1).join("");
  return `${start.trimEnd()}…`;
}

export function slugOf(title: string): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["brief"];
  return words.slice(0, 5).join("-").slice(0, 40).replace(/-$/, "");
}

/** A small job needs no planner: the brief is the objective. */
export function singleIssuePlan(
  title: string,
  brief: string,
  issue: { claims?: string[]; criteria?: string[]; kind?: string },
): PlanDraft {
  const contract = {
    key: slugOf(title),
    title,
    objective: brief,
    criteria: issue.criteria?.length ? issue.criteria : ["It does what the objective asks"],
    claims: issue.claims?.length ? issue.claims : ["**"],
    kind: issue.kind,
  };
  const { data, error } = planDraftSchema.safeParse({
    summary: "One issue, filed without a planner.",
    issues: [contract],
  });
  if (data) return data;
  const [problem] = error.issues;
  throw new MillwrightError(
    "invalid",
    `This does not fit a single issue (${problem?.path.slice(2).join(".")}: ${problem?.message}). Shorten it, or use the planner.`,
  );
}
