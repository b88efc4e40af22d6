import { z } from "zod";
import type { Actor } from "@/server/core/actor";
import { HARNESS_ROLES, type HarnessChoice, harnessChoiceSchema, parseHarness } from "@/server/core/harness";
import { getSetting } from "@/server/platform/settings/get-setting";
import { setSetting } from "@/server/platform/settings/set-setting";

/** A role, or `default` for those that have no harness of their own. */
export const harnessRoleSchema = z.enum(
  ["default", ...HARNESS_ROLES],
  `Name one of these roles: default, ${HARNESS_ROLES.join(", ")}.`,
);

export function readHarnesses(): Promise<Record<string, HarnessChoice>> {
  return getSetting("harnesses", z.record(z.string(), harnessChoiceSchema).default({}));
}

/** Null forgets the role's harness. */
export async function saveHarness(change: {
  actor: Actor;
  role: string;
  harness: HarnessChoice | null;
}): Promise<void> {
  const { actor, role, harness } = change;
  const { [role]: _, ...others } = await readHarnesses();
  await setSetting({ actor, key: "harnesses", value: harness ? { ...others, [role]: harness } : others });
}

function fromEnv(variable: string): HarnessChoice | undefined {
  const text = process.env[variable]?.trim();
  return text ? parseHarness(text, variable) : undefined;
}

/** The role's own harness comes before the default, and at each level the settings before the environment. */
export async function chooseHarness(role: string): Promise<HarnessChoice> {
  if (!harnessRoleSchema.options.includes(role)) return { kind: "built-in" };
  const saved = await readHarnesses();
  return (
    saved[role] ??
    fromEnv(`MILLWRIGHT_HARNESS_${role.toUpperCase().replaceAll("-", "_")}`) ??
    saved.default ??
    fromEnv("MILLWRIGHT_HARNESS") ?? { kind: "built-in" }
  );
}
