import { z } from "zod";
import { someFieldsOf } from "../edit/edit-schemas";

/** A project's forge. Its token, App key and webhook secret are kept apart, encrypted. */
export const forgeSettingsSchema = z.object({
  kind: z.enum(["github", "gitea"], "The forge is github or gitea."),
  /** Needed only where it cannot be derived from the repository's URL. */
  apiUrl: z.string().trim().max(2_000).optional(),
  /** The id of a GitHub App, which then acts in place of the token. */
  appId: z.string().trim().max(100).optional(),
  /** Whether labelled issues become briefs. */
  intake: z.boolean().default(false),
  pollSeconds: z.int().min(1).max(3_600).default(30),
});
export type ForgeSettings = z.infer<typeof forgeSettingsSchema>;

/** A field that is left out stays as it is, and an empty `apiUrl` or `appId` is cleared. */
export const forgeChangeSchema = someFieldsOf(forgeSettingsSchema).extend(
  forgeSettingsSchema.pick({ kind: true }).shape,
);
export type ForgeChange = z.infer<typeof forgeChangeSchema>;
