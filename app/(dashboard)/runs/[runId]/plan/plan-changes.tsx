import type { ReactNode } from "react";
import { Badge } from "@/app/_ui/badge";
import type { Contract, PlanDraft } from "@/server/core/run/plan/contract";
import { TextChanges } from "../../../_parts/text-changes";

/** Every field of a contract, a fact a line, so that two versions can be compared. */
function contractText({ key: _key, objective, criteria, ...rest }: Contract): string {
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

function textsOf({ summary, setup, gates = [], issues }: PlanDraft): Map<string, string> {
  const checks = [...(setup ? [`setup: ${setup}`] : []), ...gates.map((gate) => `gate: ${JSON.stringify(gate)}`)];
  return new Map([
    ["The summary", `${summary}\n`],
    ["Set-up and gates", checks.map((line) => `${line}\n`).join("")],
    ...issues.map((issue) => [issue.key, contractText(issue)] as const),
  ]);
}

export function PlanChanges({ before, after }: { before: PlanDraft; after: PlanDraft }): ReactNode {
  const [old, now] = [textsOf(before), textsOf(after)];
  const changed = [...new Set([...now.keys(), ...old.keys()])].filter((name) => old.get(name) !== now.get(name));
  if (changed.length === 0) return <p className="text-muted">This version says the same as the one before.</p>;
  return changed.map((name) => (
    <section key={name} aria-label={name} className="overflow-hidden rounded-lg border">
      <h3 className="flex h-9 items-center gap-2 border-b bg-subtle px-3 font-medium">
        {name}
        {!old.has(name) && <Badge tone="success">Added</Badge>}
        {!now.has(name) && <Badge tone="danger">Removed</Badge>}
      </h3>
      <TextChanges before={old.get(name) ?? ""} after={now.get(name) ?? ""} />
    </section>
  ));
}
