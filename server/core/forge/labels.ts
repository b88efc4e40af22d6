/** A person with write access puts this on an issue to make it a brief. */
export const INTAKE_LABEL = "factory";
export const PAUSED_LABEL = "factory:paused";

export const LABELS = {
  [INTAKE_LABEL]: { color: "1f6feb", description: "Hand this issue to Millwright" },
  "factory:triaging": { color: "bfd4f2", description: "Millwright is reading this issue" },
  "factory:accepted": { color: "c2e0c6", description: "Millwright is planning this issue" },
  "factory:refining": { color: "fef2c0", description: "Millwright has asked a question" },
  "factory:rejected": { color: "cfd3d7", description: "Millwright will not build this" },
  "factory:in-progress": { color: "5319e7", description: "Millwright is building this" },
  "factory:needs-fix": { color: "f9a03f", description: "A check or review sent the work back" },
  "factory:approved": { color: "0e8a16", description: "The merge is approved" },
  "factory:needs-human": { color: "d93f0b", description: "Millwright is waiting for a person" },
  [PAUSED_LABEL]: { color: "6e7781", description: "Add this to pause the run" },
} as const;

export type Label = keyof typeof LABELS;

/** Shows one state, or none. The paused label stays, since a person may have added it a moment ago. */
export function labelsFor(state: Label | null): { add: Label[]; remove: Label[] } {
  const add: Label[] = state ? [state] : [];
  const kept: Label[] = [...add, INTAKE_LABEL, PAUSED_LABEL];
  return { add, remove: (Object.keys(LABELS) as Label[]).filter((label) => !kept.includes(label)) };
}

/** Forges treat label names, like logins, without regard to case. */
export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
