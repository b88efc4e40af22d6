import { z } from "zod";
import { sandboxLimitsSchema, serviceSchema } from "./service";

const line = z.string().trim().min(1).max(10_000);
const innerPath = line.refine(
  (path) => !path.startsWith("/") && !path.split("/").includes(".."),
  "use a path inside the repository, such as packages/api",
);
const DURATION = /^([1-9]\d{0,3})\s*(s|m|h)$/;

const exampleSchema = z.strictObject({
  run: line,
  output: z.coerce.string().optional().describe("What the command must print, apart from space at the ends"),
});

/** What each kind of gate cannot do without. */
const NEEDS = { command: ["run"], load: [], browser: ["run", "url"], examples: ["examples"] } as const;

export const gateSchema = z
  .strictObject({
    name: z.string().trim().min(1).max(100),
    kind: z.enum(["command", "load", "browser", "examples"]).optional().describe("Default, command"),
    run: line.optional().describe("The command; for a browser gate, the one that starts the app"),
    report: line.optional().describe("`tap`, or the path or glob of JUnit XML files. Common runners need none"),
    coverage: line
      .optional()
      .describe("The path or glob of the lcov, Cobertura or Clover files that the command writes"),
    cwd: innerPath.optional(),
    paths: z.array(line).min(1).max(200).optional().describe("An attempt that touches none of these skips the gate"),
    timeout: z
      .string("use a time such as 30s, 5m or 1h")
      .regex(DURATION, "use a time such as 30s, 5m or 1h")
      .optional(),
    image: line.optional(),
    url: z
      .string()
      .regex(/^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/\S*)?$/, "use an address such as http://localhost:3000")
      .optional(),
    pages: z
      .array(z.string().regex(/^\/(?![/\\])/, "use a path such as /about"))
      .min(1)
      .max(20)
      .optional(),
    examples: z.array(exampleSchema).max(200).optional(),
  })
  .superRefine((gate, context) => {
    const kind = gate.kind ?? "command";
    const complain = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    for (const key of NEEDS[kind])
      if (gate[key] === undefined) complain(key, `a ${kind} gate needs \`${key}\`; add it`);
    if (kind !== "browser" && (gate.url || gate.pages)) complain("kind", "`url` and `pages` need `kind: browser`");
    if (kind !== "examples" && gate.examples) complain("kind", "`examples` needs `kind: examples`");
    if (gate.run && (kind === "load" || kind === "examples"))
      complain("run", `a ${kind} gate has no \`run\`; remove it`);
  });
export type Gate = z.infer<typeof gateSchema>;

export function timeoutOf(gate: Gate): number {
  const [, amount = "20", unit = "m"] = DURATION.exec(gate.timeout ?? "") ?? [];
  return Math.min(Number(amount) * { s: 1, m: 60, h: 3_600 }[unit as "s" | "m" | "h"], 86_400) * 1_000;
}

/** It cannot name a channel, an address or a file, so it always comes from conda-forge. */
export const packageSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9_][a-z0-9_.+-]{0,99}( ?[=<>!~][=<>!~\w.*,| ]{1,60})?$/,
    "use the name of a conda-forge package, with a version if you like, such as libpq or ruby=3.3",
  );

export const MAX_GATES = 50;

export const previewSchema = z.strictObject({ run: line, port: z.int().min(1024).max(65535) });

export const limitsSchema = z.strictObject({
  parallel: z.int().positive().default(16),
  /** Without these two, the defaults follow the work: see `default-budgets.ts`. */
  runTokens: z.int().positive().optional(),
  issueTokens: z.int().positive().optional(),
  runUsd: z.number().positive().default(100),
  diffLines: z.int().positive().default(400),
});

/** `millwright.yml`, with its defaults filled in. A plan freezes these when it is signed. */
export const repoSettingsSchema = z.strictObject({
  setup: z.string().optional(),
  prepare: z.string().optional(),
  /** System libraries, programs and toolchains from conda-forge. */
  packages: z.array(packageSchema).max(100).optional(),
  env: z.record(z.string(), z.coerce.string()).default({}),
  services: z.array(serviceSchema).max(16).default([]),
  image: line.optional(),
  sandbox: sandboxLimitsSchema.partial().optional(),
  gates: z
    .array(gateSchema)
    .max(MAX_GATES)
    .superRefine((gates, context) => {
      const index = gates.findIndex((gate, at) => gates.findIndex(({ name }) => name === gate.name) < at);
      if (index >= 0)
        context.addIssue({ code: "custom", path: [index, "name"], message: "give each gate its own name" });
    })
    .default([]),
  /** The app that the merge page starts. */
  preview: previewSchema.optional(),
  protected: z.array(z.string()).default([]),
  limits: limitsSchema.prefault({}),
  /** What the secret scan lets through: files by glob, and exact values such as a fixture's dummy key. */
  secretScan: z
    .strictObject({ allowPaths: z.array(line).default([]), allowValues: z.array(line).default([]) })
    .prefault({}),
  heldOutTests: z.boolean().default(false),
});
export type RepoSettings = z.infer<typeof repoSettingsSchema>;

/** Also the name under which the check of a changed settings file is recorded, beside the gates. */
export const SETTINGS_FILE = "millwright.yml";

export function isSettingsFile(path: string): boolean {
  return /^millwright\.ya?ml$/i.test(path);
}

/** In order of precedence. */
export const GOVERNANCE_DOCUMENTS = ["MISSION.md", "FACTORY_RULES.md", "AGENTS.md", "CLAUDE.md"] as const;
