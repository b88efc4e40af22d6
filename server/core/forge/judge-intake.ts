export type IntakeVerdict = "start" | "untrusted" | "changed";

/** A forge stamps the issue a moment after the label. */
const STAMP_LAG_MS = 2000;

/**
 * Whether an issue's present text is what a person with write access vouched for by labelling it. Forges don't say
 * when the text was last edited, only the issue, so any later change to a stranger's issue asks for a new labelling.
 */
export function judgeIntake(facts: {
  labellerCanWrite: boolean;
  authorCanWrite: boolean;
  labelledAt: number;
  updatedAt: number;
}): IntakeVerdict {
  if (!facts.labellerCanWrite) return "untrusted";
  return facts.authorCanWrite || facts.updatedAt <= facts.labelledAt + STAMP_LAG_MS ? "start" : "changed";
}
