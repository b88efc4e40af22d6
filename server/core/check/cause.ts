import type { Lack } from "@/server/core/ecosystems/failure-rules";

/** The act that mends a failure. */
export type Mend = Lack & {
  /** What to do. Where there are `lines`, it leads up to them. */
  text: string;
  /** For millwright.yml, in place of the same keys there. */
  lines?: string;
};

/** Why set-up, `prepare`, a service or a gate failed. */
export interface Cause {
  line: string;
  /** The line, with a few before and after it. */
  excerpt: string;
  /** Null where the line is all that is known. */
  explanation: string | null;
  mend: Mend | null;
}

/** Why the gates cannot judge a change. The message ends with the cause, where there is one. */
export interface BaseProblem {
  gate: string | null;
  kind: "cannot-run" | "no-tests" | "red";
  message: string;
  cause?: Cause;
}

export function describeCause({ excerpt, explanation, mend }: Cause): string {
  const act = mend && [mend.text, mend.lines].filter(Boolean).join("\n");
  return [explanation, excerpt.replace(/^/gm, "> "), act].filter(Boolean).join("\n\n");
}

/** For where there is room for one line. */
export function causeInBrief({ line, explanation }: Cause): string {
  return [explanation, explanation ? `(${line})` : line].filter(Boolean).join(" ");
}

export function causesOf(problems: readonly BaseProblem[]): Cause[] {
  return problems.flatMap(({ cause }) => cause ?? []);
}
