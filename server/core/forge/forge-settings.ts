import { z } from "zod";

/** A project's forge. Its token, App key and webhook secret are kept apart, encrypted. */
export const forgeSettingsSchema = z.object({
  kind: z.enum(["github", "gitea"], "The forge is github or gitea."),
  /** Only where the repository's URL doesn't give it away. */
  apiUrl: z.string().trim().max(2_000).optional(),
  /** A GitHub App's, which then acts in place of the token. */
  appId: z.string().trim().max(100).optional(),
  /** Whether labelled issues become briefs. */
  intake: z.boolean().default(false),
  pollSeconds: z.int().min(1).max(3_600).default(30),
});
export type ForgeSettings = z.infer<typeof forgeSettingsSchema>;
