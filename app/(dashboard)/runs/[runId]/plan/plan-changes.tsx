import type { ReactNode } from "react";
import { Badge } from "@/app/_ui/badge";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import { contractText } from "../../../_parts/contract-text";
import { TextChanges } from "../../../_parts/text-changes";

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
