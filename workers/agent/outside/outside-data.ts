import { findSecrets } from "@/server/core/secrets/find-secrets";
import { section } from "../roles/sections";
import { failure, type ToolResult } from "../tools/tool";

/** Marks text as coming from outside, in a way that the text cannot end. */
export function outsideData(source: string, text: string): string {
  return section("outside-data", text, source);
}

/** An agent's marks are turned back into the project's secret variables before a tool runs, so this looks for those. */
export function refuseSecrets(input: unknown, secrets: readonly string[]): ToolResult | null {
  if (findSecrets(JSON.stringify(input), secrets, { pieces: false }).length === 0) return null;
  return failure("Nothing was sent, because the arguments hold a secret variable of the project. Leave it out.");
}
