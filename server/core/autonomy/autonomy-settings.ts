import { z } from "zod";

const SENSITIVE_PATHS = [
  "**/*{auth,login,password,secret,credential,permission,crypto,billing,payment}*",
  "**/*{auth,login,password,secret,credential,permission,crypto,billing,payment}*/**",
  "**/{migrations,migrate,deploy,infra,terraform,helm,k8s}/**",
  "**/{Dockerfile*,*compose*.y*ml,*.tf,*.sql,.env*}",
];

/** Issues without a budget share what the policy may sign for. It signs only if each gets this much. */
export const LEAST_SHARE_TOKENS = 500_000;

/** What a project's runs may do with no person. */
export const autonomySchema = z.object({
  level: z.enum(["by-hand", "sign", "lights-out"]).default("by-hand"),
  /** A plan is signed if its issues' budgets add up to no more. */
  signTokens: z.int().positive().default(2_000_000),
  /** A merge is approved if it adds and removes no more lines than this, tests included. */
  mergeLines: z.int().positive().default(400),
  sensitivePaths: z.array(z.string().trim().min(1).max(500)).max(200).default(SENSITIVE_PATHS),
  /** Filled in by the server. */
  setBy: z.object({ id: z.string(), name: z.string() }).nullable().default(null),
});
export type Autonomy = z.infer<typeof autonomySchema>;

/** The id of the actor in whose name a policy signs and approves. */
export const POLICY_ID = "policy";
