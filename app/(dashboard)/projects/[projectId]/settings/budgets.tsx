import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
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

function Limit({
  label,
  name,
  value,
  usd,
  unset = "No limit",
}: {
  label: string;
  name: string;
  value?: number | null;
  usd?: boolean;
  unset?: string;
}): ReactNode {
  const step = usd ? 0.01 : 1;
  return (
    <Field label={label}>
      <Input name={name} type="number" min={step} step={step} placeholder={unset} defaultValue={value ?? ""} />
    </Field>
  );
}

export function BudgetFields({ budgets }: { budgets: Budgets }): ReactNode {
  return (
    <>
      <UnpricedModels />
      <div className="grid gap-4 sm:grid-cols-2">
        <Limit usd label="Dollars a month" name="monthUsd" value={budgets.monthUsd} />
        <Limit label="Tokens a month" name="monthTokens" value={budgets.monthTokens} />
        <Limit usd label="Dollars a run" name="runUsd" value={budgets.runUsd} unset="As in millwright.yml" />
        <Limit label="Tokens a run" name="runTokens" value={budgets.runTokens} unset="As in millwright.yml" />
        <Limit usd label="Dollars an issue" name="issueUsd" value={budgets.issueUsd} />
        <Limit label="Tokens an issue" name="issueTokens" value={budgets.issueTokens} unset="As in millwright.yml" />
      </div>
      <details open={Object.keys({ ...budgets.roleUsd, ...budgets.roleTokens }).length > 0} className="border-t pt-3">
        <summary className="w-fit rounded font-medium">What each role may spend in a run</summary>
        {rolesOf(budgets).map((role) => (
          <div key={role} className="mt-3 grid grid-cols-2 gap-4">
            <Limit usd label={`${sentence(role)}: dollars`} name={`usd:${role}`} value={budgets.roleUsd[role]} />
            <Limit label={`${sentence(role)}: tokens`} name={`tokens:${role}`} value={budgets.roleTokens[role]} />
          </div>
        ))}
      </details>
    </>
  );
}
