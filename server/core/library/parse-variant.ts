import { normalModelId } from "@/server/core/models/model-id";
import { MillwrightError } from "../errors";
import { TRIED_ROLES } from "./roles";

interface AskedVariant {
  models: Record<string, string>;
  agents: Record<string, { name: string; number?: number }>;
}

/** Reads `coder=openai:NAME,reviewer=strict@2`. A model has a colon and an agent none; the role defaults to the coder. */
export function parseVariant(text: string): AskedVariant {
  const variant: AskedVariant = { models: {}, agents: {} };
  for (const part of text.split(",").map((each) => each.trim())) {
    if (part === "current") continue;
    const [, role = "coder", value = ""] = /^(?:([^=:]*?)\s*=\s*)?(.*)$/.exec(part) ?? [];
    const [, name, number] = /^([a-z0-9-]+)(?:@(\d{1,9}))?$/.exec(value) ?? [];
    if (!TRIED_ROLES.some((each) => each === role))
      throw new MillwrightError(
        "invalid",
        `"${role}" is not a role that can be compared. Use ${TRIED_ROLES.join(", ")}.`,
      );
    if (value.includes(":")) variant.models[role] = normalModelId(value);
    else if (name) variant.agents[role] = { name, ...(number && { number: Number(number) }) };
    else
      throw new MillwrightError(
        "invalid",
        `"${part}" is not a variant. Write current, ROLE=PROVIDER:MODEL or ROLE=AGENT@VERSION.`,
      );
  }
  return variant;
}
