import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { UnpricedModels } from "../../../_parts/unpriced-models";
import { AGENT_ROLES } from "../../../settings/models/presets";

type Budgets = Pick<
  ProjectSettings,
  "runUsd" | "runTokens" | "issueTokens" | "monthUsd" | "monthTokens" | "issueUsd" | "roleUsd" | "roleTokens"
>;

function rolesOf({ roleUsd, roleTokens }: Budgets): string[] {
  return [...new Set([...AGENT_ROLES, ...Object.keys({ ...roleUsd, ...roleTokens })])];
}

export function readBudgets({ number }: Fields, before: Budgets): Budgets {
  const byRole = (unit: string): Record<string, number> =>
    Object.fromEntries(
      rolesOf(before)
        .map((role) => [role, number(`${unit}:${role}`)])
        .filter(([, limit]) => limit),
    );
  return {
    monthUsd: number("monthUsd") ?? null,
    monthTokens: number("monthTokens") ?? null,
    runUsd: number("runUsd") ?? null,
    runTokens: number("runTokens") ?? null,
    issueTokens: number("issueTokens") ?? null,
    issueUsd: number("issueUsd") ?? null,
    roleUsd: byRole("usd"),
    roleTokens: byRole("tokens"),
  };
}

export function BudgetFields({ budgets }: { budgets: Budgets }): ReactNode {
  return (
    <>
      <UnpricedModels />
      <div className="grid gap-4 sm:grid-cols-2">
        <LimitField usd label="Dollars a month" name="monthUsd" value={budgets.monthUsd} />
        <LimitField label="Tokens a month" name="monthTokens" value={budgets.monthTokens} />
        <LimitField usd label="Dollars a run" name="runUsd" value={budgets.runUsd} unset="As in millwright.yml" />
        <LimitField label="Tokens a run" name="runTokens" value={budgets.runTokens} unset="As in millwright.yml" />
        <LimitField usd label="Dollars an issue" name="issueUsd" value={budgets.issueUsd} />
        <LimitField
          label="Tokens an issue"
          name="issueTokens"
          value={budgets.issueTokens}
          unset="As in millwright.yml"
        />
      </div>
      <details open={Object.keys({ ...budgets.roleUsd, ...budgets.roleTokens }).length > 0} className="border-t pt-3">
        <summary className="w-fit rounded font-medium">What each role may spend in a run</summary>
        {rolesOf(budgets).map((role) => (
          <div key={role} className="mt-3 grid grid-cols-2 gap-4">
            <LimitField usd label={`${sentence(role)}: dollars`} name={`usd:${role}`} value={budgets.roleUsd[role]} />
            <LimitField label={`${sentence(role)}: tokens`} name={`tokens:${role}`} value={budgets.roleTokens[role]} />
          </div>
        ))}
      </details>
    </>
  );
}
