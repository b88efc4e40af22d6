import type { Contract } from "@/server/core/run/plan/contract";

export const ISSUE_KINDS: Contract["kind"][] = ["feature", "fix", "refactor", "docs", "chore"];

/** Every field of a contract, a fact a line, so that two versions can be compared. */
export function contractText({ key: _key, objective, criteria, ...rest }: Contract): string {
  const facts = Object.entries(rest).flatMap(([name, value]) => {
    if (name === "tools") return `tools: ${(value as string[]).join(", ") || "none"}`;
    return [value].flat().map((each) => `${name}: ${typeof each === "string" ? each : JSON.stringify(each)}`);
  });
  return [
    `objective: ${objective}`,
    ...criteria.map((criterion) => `criterion: ${criterion}`),
    ...facts.sort(),
    "",
  ].join("\n");
}
