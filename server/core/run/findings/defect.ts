import { z } from "zod";

export const severitySchema = z.enum(["S1", "S2", "S3", "S4"]);
export type Severity = z.infer<typeof severitySchema>;

/** A finding as it is raised, before it has an id or a status. */
export interface Defect {
  severity: Severity;
  summary: string;
  file?: string;
  line?: number;
  /** Output, a reproduction or a diff, verbatim. */
  detail?: string;
  /** Set by the factory's own checks, such as `outside-claims` or `no-red-test`; a model's findings have none. */
  rule?: string;
}

/** `repeats` is the id of an earlier finding, where the reviewer says that this is the same defect. */
export type ReportedDefect = Defect & { repeats?: string };

const criterionSchema = z.object({
  criterion: z.int().positive().describe("Its number, from 1"),
  met: z.boolean(),
  exception: z
    .string()
    .trim()
    .max(1_000)
    .nullish()
    .describe("Only if it is met, yet untrue as worded in some case too small to send back: that case"),
  evidence: z.string().max(4_000).describe("The lines that meet it, or what is missing"),
  test: z.string().max(1_000).nullish().describe("The name of one test that shows it, as the runner prints it"),
  supersededBy: z.string().nullish().describe("The id of an amendment that contradicts it, if one does"),
});

export const reviewSchema = z.object({
  findings: z
    .array(
      z.object({
        severity: severitySchema,
        summary: z.string().trim().min(1).max(10_000),
        file: z.string().max(1_000).nullish(),
        line: z.int().positive().nullish(),
        repeats: z.string().nullish().describe("The id of an earlier finding, if this is the same defect"),
      }),
    )
    .max(100),
  criteria: z.array(criterionSchema).default([]),
});
export type Review = z.infer<typeof reviewSchema>;

const MAX_SCREENSHOTS = 4;

export const codeReviewSchema = reviewSchema.extend({
  criteria: z
    .array(
      criterionSchema.extend({
        visual: z.boolean().nullish().describe("Whether it is about what people see on a page"),
        screenshots: z
          .array(z.string().trim().max(300))
          .max(MAX_SCREENSHOTS)
          .nullish()
          .describe(`The ids of up to ${MAX_SCREENSHOTS} screenshots that you judged it by`),
      }),
    )
    .default([]),
  cannotSeeImages: z.boolean().nullish().describe("True if screenshots did not reach you as images"),
  mended: z
    .array(z.string())
    .max(500)
    .nullish()
    .describe("The ids of earlier findings that you have seen to be mended"),
  summary: z.string().trim().max(2_000).nullish().describe("If asked: what the branch changes and why"),
  files: z
    .array(z.object({ file: z.string().max(1_000), change: z.string().trim().max(500) }))
    .max(200)
    .nullish()
    .describe("If asked: a line on each file"),
});
export type CodeReview = z.infer<typeof codeReviewSchema>;

export const verdictSchema = z.object({ confirmed: z.boolean(), evidence: z.string().trim().min(1).max(20_000) });
export type Verdict = z.infer<typeof verdictSchema>;

export function isBlocking(severity: Severity): boolean {
  return severity === "S1" || severity === "S2";
}

/** A file as a reviewer names it, from the repository's root. */
export function pathOf(file: string): string {
  return file.replace(/^(\.\/|\/workspace\/)/, "");
}

/** A review's findings. A criterion that it calls unmet is an S2, whether or not it raised one. */
export function defectsOf(review: Review, criteria: readonly string[]): ReportedDefect[] {
  const defects = review.findings.map(({ severity, summary, file, line, repeats }) => ({
    severity,
    summary,
    file: pathOf(file ?? "") || undefined,
    line: line ?? undefined,
    repeats: repeats ?? undefined,
  }));
  if (defects.some(({ severity }) => isBlocking(severity))) return defects;
  const unmet = review.criteria.filter(({ met, supersededBy }) => !met && !supersededBy);
  return [
    ...defects,
    ...unmet.map(({ criterion, evidence }) => ({
      severity: "S2" as const,
      summary: `Criterion ${criterion} is not met: ${criteria[criterion - 1] ?? evidence}`,
      detail: evidence,
    })),
  ];
}
