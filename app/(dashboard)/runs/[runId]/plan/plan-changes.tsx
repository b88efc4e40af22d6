import type { ReactNode } from "react";
import { Badge } from "@/app/_ui/badge";
import type { Contract } from "@/server/core/run/plan/contract";
import { settingsLines } from "@/server/core/settings/describe-settings";
import type { PlanVersion } from "@/server/views/read-plan";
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

function textsOf({ draft, settings }: Pick<PlanVersion, "draft" | "settings">): Map<string, string> {
  const text = (lines: string[] = []): string => lines.map((line) => `${line}\n`).join("");
  return new Map([
    ["The summary", text([draft.summary])],
    ["The assumptions", text(draft.assumptions)],
    ["Set-up and gates", text(settingsLines(settings))],
    ["Dropped issues that come back", text(draft.restores)],
    ...draft.issues.map((issue) => [issue.key, contractText(issue)] as const),
  ]);
}

export function PlanChanges({
  before,
  after,
}: {
  before: NonNullable<PlanVersion["previous"]>;
  after: PlanVersion;
}): ReactNode {
  const [old, now] = [textsOf(before), textsOf(after)];
  const changed = [...new Set([...now.keys(), ...old.keys()])].filter((name) => old.get(name) !== now.get(name));
  const since = `version ${before.version}${before.wasSigned ? ", which was signed" : ""}`;
  const sections = changed.map((name) => (
    <section key={name} aria-label={name} className="overflow-hidden rounded-lg border">
      <h3 className="flex h-9 items-center gap-2 border-b bg-subtle px-3 font-medium">
        {name}
        {!old.has(name) && <Badge tone="success">Added</Badge>}
        {!now.has(name) && <Badge tone="danger">Removed</Badge>}
      </h3>
      <TextChanges before={old.get(name) ?? ""} after={now.get(name) ?? ""} />
    </section>
  ));
  return (
    <>
      <p className="text-muted">
        {changed.length > 0 ? `Changes since ${since}.` : `Nothing has changed since ${since}.`}
      </p>
      {sections}
    </>
  );
}
