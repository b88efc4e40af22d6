import { z } from "zod";
import { autonomySchema } from "@/server/core/autonomy/autonomy-settings";
import { someFieldsOf } from "@/server/core/edit/edit-schemas";
import { forgeSettingsSchema } from "@/server/core/forge/forge-settings";
import { environmentSchema } from "./environment";

const countLimit = z.int().positive().nullable().default(null);
const usdLimit = z.number().positive().nullable().default(null);

/** What an admin sets for a project. Unlike `millwright.yml`, nothing in the repository can change these. */
export const projectSettingsSchema = z.object({
  /** Dependents wait until their dependencies are accepted: slower, but no tokens go on work that is redone. */
  waitForAccepted: z.boolean().default(false),
  secondApprover: z.boolean().default(false),
  /** Hosts that `setup` may reach besides the package registries. */
  allowedHosts: z.array(z.string().trim().toLowerCase().min(1).max(253)).max(200).default([]),
  /** In place of the repository's own `limits`. */
  runTokens: countLimit,
  runUsd: usdLimit,
  issueTokens: countLimit,
  /** What each role may spend in one run. */
  roleTokens: z.record(z.string(), z.int().positive()).default({}),
  roleUsd: z.record(z.string(), z.number().positive()).default({}),
  issueUsd: usdLimit,
  /** What the project may spend in a calendar month, in UTC. */
  monthTokens: countLimit,
  monthUsd: usdLimit,
  /** A brief with more characters, or more unticked boxes, goes to a person before any model is paid. */
  briefCharacters: countLimit,
  briefTasks: countLimit,
  forge: forgeSettingsSchema.nullable().default(null),
  environment: environmentSchema.prefault({}),
  autonomy: autonomySchema.prefault({}),
});
export type ProjectSettings = z.infer<typeof projectSettingsSchema>;

/** Any of the settings, and of the fields of their groups. */
export const someSettingsSchema = someFieldsOf(projectSettingsSchema).extend({
  forge: z.never("Change the forge with forges.connect.").optional(),
  environment: someFieldsOf(environmentSchema).optional(),
  autonomy: someFieldsOf(autonomySchema.omit({ setBy: true })).optional(),
});
export type SomeSettings = z.infer<typeof someSettingsSchema>;
