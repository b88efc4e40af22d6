import { placeOf } from "@/server/core/evidence/wording";
import type { Defect } from "../findings/defect";
import type { Finding } from "../findings/state";
import type { Checks } from "./state";

export function describeDefect({ severity, file, line, summary, detail }: Defect): string {
  const place = file ? ` in ${placeOf({ file, line })}` : "";
  return `${severity}${place}: ${summary}${detail ? `\n${detail}` : ""}`;
}

/** Includes the verifier's reproduction, where there is one. */
export function describeFinding(finding: Finding): string {
  const confirmation = finding.votes.find((vote) => vote.counts && vote.verdict === "confirmed");
  return describeDefect(finding) + (confirmation ? `\nConfirmed by a verifier: ${confirmation.evidence}` : "");
}

export function describeRedGates(red: Checks["red"]): string[] {
  return red.map(({ gate, failure }) => `The gate "${gate}" is red.\n${failure}`);
}

export function describeConflicts(files: readonly string[]): string {
  return [
    `The work that you build on has changed, and these files now conflict: ${files.join(", ")}.`,
    "Resolve their conflict markers, keeping both sides' intent.",
    "A file that is missing, or lines that are, were removed on purpose: do without them.",
    "Any other file without markers holds the other side's version, so make this side's change to it again.",
    "For a lockfile, install the dependencies again, and see that it has each version that either side chose.",
  ].join(" ");
}
