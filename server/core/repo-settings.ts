import { z } from "zod";

export const gateSchema = z.strictObject({
  name: z.string().min(1),
  run: z.string().min(1),
  /** `tap` for TAP on standard output, or the path or glob of JUnit XML files. */
  report: z.string().optional(),
});
export type Gate = z.infer<typeof gateSchema>;

export const limitsSchema = z.strictObject({
  parallel: z.int().positive().default(16),
  runTokens: z.int().positive().default(8_000_000),
  issueTokens: z.int().positive().default(500_000),
  runUsd: z.number().positive().default(50),
  diffLines: z.int().positive().default(400),
});
export type Limits = z.infer<typeof limitsSchema>;

/** `millwright.yml`, with its defaults filled in. A plan freezes these when it is signed. */
export const repoSettingsSchema = z.strictObject({
  setup: z.string().optional(),
  prepare: z.string().optional(),
  env: z.record(z.string(), z.coerce.string()).default({}),
  services: z.array(z.string()).default([]),
  gates: z.array(gateSchema).default([]),
  protected: z.array(z.string()).default([]),
  limits: limitsSchema.prefault({}),
});
export type RepoSettings = z.infer<typeof repoSettingsSchema>;

/** In order of precedence. */
export const GOVERNANCE_DOCUMENTS = ["MISSION.md", "FACTORY_RULES.md", "AGENTS.md", "CLAUDE.md"] as const;
