import type { Contract } from "@/server/core/run/plan/contract";
import { countMarks, MARKS_NOTE } from "@/server/core/text/show-bytes";
import { contractSection, paragraphs, section } from "./sections";

/** One issue, or the whole of a run. */
export type Subject = { contract: Contract } | { brief: string; contracts: Contract[] };

export interface Diff {
  text: string;
  cut: boolean;
}

export function subjectSections(subject: Subject): string[] {
  if ("contract" in subject) return [contractSection(subject.contract)];
  return [section("brief", subject.brief), ...subject.contracts.map(contractSection)];
}

export function diffSection({ text, cut }: Diff): string {
  const note = "The diff was too long to show whole. Read the rest of the changed files in the workspace.";
  return paragraphs(section("diff", text), countMarks(text) > 0 && MARKS_NOTE, cut && note);
}
