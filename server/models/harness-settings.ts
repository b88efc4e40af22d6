import { z } from "zod";
import { HARNESS_ROLES, type HarnessChoice, harnessChoiceSchema, parseHarness } from "@/server/core/agents/harness";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import type { Actor } from "@/server/core/team/actor";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";

/** A role, or `default` for those that have no harness of their own. */
export const harnessRoleSchema = z.enum(
  ["default", ...HARNESS_ROLES],
  `Name one of these roles: default, ${HARNESS_ROLES.join(", ")}.`,
);

export const HARNESSES = { key: "harnesses", schema: z.record(z.string(), harnessChoiceSchema).default({}) };

/** One role's part of the setting. */
export const roleHarnessSchema = z.object({ harness: harnessChoiceSchema.nullable() });
type RoleHarness = z.infer<typeof roleHarnessSchema>;

/** Null forgets the role's harness. */
export function saveHarness(options: { actor: Actor; role: string } & RoleHarness & Edit<RoleHarness>): Promise<void> {
  const { actor, role, shown, overwrite } = options;
  function next({ [role]: saved, ...others }: Record<string, HarnessChoice>): Record<string, HarnessChoice> {
    const { harness } = mergeEdit({
      what: `the ${role} harness`,
      schema: roleHarnessSchema,
      current: { harness: saved ?? null },
      shown,
      change: { harness: options.harness },
      overwrite,
      indivisible: ["harness"],
    });
    return harness ? { ...others, [role]: harness } : others;
  }
  return changeSetting(HARNESSES, actor, next);
}

function fromEnv(variable: string): HarnessChoice | undefined {
  const text = process.env[variable]?.trim();
  return text ? parseHarness(text, variable) : undefined;
}

/** The role's own harness comes before the default, and at each level the settings before the environment. */
export async function chooseHarness(role: string): Promise<HarnessChoice> {
  if (!harnessRoleSchema.options.includes(role)) return { kind: "built-in" };
  const saved = await getSetting(HARNESSES);
  return (
    saved[role] ??
    fromEnv(`MILLWRIGHT_HARNESS_${role.toUpperCase().replaceAll("-", "_")}`) ??
    saved.default ??
    fromEnv("MILLWRIGHT_HARNESS") ?? { kind: "built-in" }
  );
}
