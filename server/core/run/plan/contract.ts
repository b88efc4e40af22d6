import { z } from "zod";
import { settingsChangeSchema } from "@/server/core/settings/settings-change";

export const WORKING_TOOLS = ["read", "write", "edit", "bash", "grep", "glob"] as const;
export type WorkingTool = (typeof WORKING_TOOLS)[number];

export function canWrite(tools: readonly WorkingTool[] = WORKING_TOOLS): boolean {
  return tools.some((tool) => ["write", "edit", "bash"].includes(tool));
}

const MAX_ISSUES = 500;
const text = (max: number): z.ZodString => z.string().trim().min(1).max(max);

export const contractSchema = z.object({
  key: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits, dots and hyphens")
    .describe("A short kebab-case name, unique in the plan"),
  title: text(200),
  objective: text(20_000).describe("What to build and why, for a coder who is new to the project"),
  criteria: z
    .array(text(2_000))
    .min(1)
    .max(50, "An issue has at most 50 criteria. Split it.")
    .describe("Statements that a test or a reader can check"),
  claims: z
    .array(text(500))
    .min(1)
    .max(200, "An issue has at most 200 claims. Use globs.")
    .describe("Paths or globs that this issue may change, its tests included"),
  dependsOn: z.array(z.string()).default([]).describe("Keys of the issues whose code this one needs"),
  kind: z.enum(["feature", "fix", "refactor", "docs", "chore"]).default("feature"),
  priority: z.int().default(0).describe("Higher starts first"),
  retires: z.array(text(1_000)).default([]).describe("Names of existing tests that this issue may remove or break"),
  enables: z
    .array(text(100))
    .max(50)
    .optional()
    .describe(
      "Gates that the plan adds and that cannot pass until this issue is done. Every other issue must depend on it",
    ),
  tools: z.array(z.enum(WORKING_TOOLS)).optional().describe("The only tools that the coder gets; default, all"),
  budget: z
    .int()
    .positive()
    .optional()
    .describe("Tokens for this issue. Leave it out unless a person names one: the default fits a long issue"),
  outputSchema: z.record(z.string(), z.unknown()).optional().describe("A JSON Schema for submit_work's output"),
  agent: text(64).optional().describe("One of the project's specialists, to build it in place of the coder"),
  articles: z.array(text(64)).max(20).optional().describe("The names of the project's articles that its coder needs"),
  ahead: z
    .object({ researcher: text(4_000).optional(), designer: text(4_000).optional() })
    .optional()
    .describe("A question for each to answer before the coder starts. Their notes also reach this issue's dependents"),
});
export type Contract = z.infer<typeof contractSchema>;

export const planDraftSchema = z.object({
  summary: text(20_000),
  assumptions: z.array(text(2_000)).max(30).optional().describe("Each choice that you made where the brief was silent"),
  issues: z.array(contractSchema).min(1).max(MAX_ISSUES, `A plan has at most ${MAX_ISSUES} issues. Split the brief.`),
  restores: z
    .array(z.string().max(64))
    .max(MAX_ISSUES)
    .optional()
    .describe("Keys of dropped issues to start again. Only where a person has asked for that"),
  ...settingsChangeSchema.shape,
});
export type PlanDraft = z.infer<typeof planDraftSchema>;

/** The other settings are for people and the set-up agent. */
export const plannersDraftSchema = planDraftSchema.omit({ prepare: true, packages: true, env: true, services: true });
