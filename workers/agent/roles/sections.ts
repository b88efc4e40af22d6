import { stringify } from "yaml";
import type { Amendment } from "@/server/core/run/amendments/state";
import type { Contract, PlanDraft } from "@/server/core/run/plan/contract";
import { listFirst } from "@/server/core/text/format";
import { countMarks, MARKS_NOTE } from "@/server/core/text/show-bytes";
import { keepBothEnds } from "../tools/cut-output";

const MAX_DOCUMENT_CHARACTERS = 60_000;

export type Documents = { name: string; text: string }[];

export const READ_ONLY_TOOLS = ["read", "grep", "glob"] as const;

/** Marks where a piece of text ends, and keeps the text from closing that mark itself. Empty text gives nothing. */
export function section(tag: string, text: string | undefined, name?: string): string {
  if (!text?.trim()) return "";
  const body = text.replace(new RegExp(`</(?=${tag}\\s*>)`, "gi"), "<\\/");
  return `<${tag}${name ? ` name=${JSON.stringify(name)}` : ""}>\n${body}\n</${tag}>`;
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(items: readonly string[] = []): string {
  return items.map((item) => `- ${item}`).join("\n");
}

export function documents(tag: string, all: Documents): string[] {
  return all.map(({ name, text }) => section(tag, keepBothEnds(text, MAX_DOCUMENT_CHARACTERS), name));
}

export function contractSection({ key, title, kind, objective, criteria, claims, retires }: Contract): string {
  const text = paragraphs(
    `${title} (${kind})`,
    objective,
    criteria.length > 0 && `Criteria:\n${criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join("\n")}`,
    claims.length > 0 && `Claims:\n${bullets(claims)}`,
    retires.length > 0 && `Existing tests that it may remove or break:\n${bullets(retires)}`,
  );
  return section("contract", text, key);
}

/** As YAML, in which an objective's lines and code can be read as they were written. */
export function planSection(plan: PlanDraft): string {
  return section("plan", stringify(plan, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd());
}

export function feedbackSections(feedback: string[]): string {
  return paragraphs(...feedback.map((text) => section("feedback", text)));
}

/** What people have asked for. */
export interface Commission {
  brief: string;
  /** `precedes` has the keys of the contracts that were written after one. */
  amendments: (Amendment & { precedes?: string[] })[];
}

function amendmentSection(amendment: Commission["amendments"][number]): string {
  const { id, kind, by, issue, question, text, dropped, precedes = [] } = amendment;
  if (dropped) return section("amendment", "Withdrawn. Do not act on it.", id);
  const said = {
    request: `${by.name} asks for this change, which the issue ${issue} makes:`,
    guidance: `${by.name} gives this guidance to the coder of ${issue}:`,
    message: `${by.name} writes to the coder of ${issue}:`,
    plan: `${by.name} writes to the planner:`,
    answer: `${by.name} was asked ${JSON.stringify(question)}${issue ? ` about ${issue}` : ""}, and answers:`,
  };
  const note = `(These contracts were written after this, and win where they differ: ${listFirst(precedes, 50)}.)`;
  return section("amendment", paragraphs(said[kind], text, precedes.length > 0 && note), id);
}

export function amendmentSections(amendments: Commission["amendments"]): string[] {
  const rule =
    "People have amended the job since the brief. An amendment wins over the brief, over earlier amendments and over any contract that was written before it.";
  return amendments.length > 0 ? [section("amendments", rule), ...amendments.map(amendmentSection)] : [];
}

/** One issue's work needs only so much of a long brief, and none where the contract is the brief. */
export function briefSection(brief: string, contract?: Contract): string {
  if (!contract) return section("brief", brief);
  return contract.objective === brief ? "" : section("brief", keepBothEnds(brief, MAX_DOCUMENT_CHARACTERS));
}

/** One issue, or the whole of a run. */
export type Subject = Commission & ({ contract: Contract } | { contracts: Contract[] });

export interface Diff {
  text: string;
  cut: boolean;
}

export function subjectSections(subject: Subject): string[] {
  const [own, contracts] =
    "contract" in subject ? [subject.contract, [subject.contract]] : [undefined, subject.contracts];
  return [
    briefSection(subject.brief, own),
    ...contracts.map(contractSection),
    ...amendmentSections(subject.amendments),
  ];
}

export function diffSection({ text, cut }: Diff, tag = "diff"): string {
  const note =
    "Long lockfiles, and any files past the limit of size, are left out of this diff. `git diff --stat base HEAD` lists all files of the change.";
  return paragraphs(section(tag, text), countMarks(text) > 0 && MARKS_NOTE, cut && note);
}
