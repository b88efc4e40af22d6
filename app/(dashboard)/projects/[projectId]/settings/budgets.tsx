import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import { ROLES } from "@/server/core/library/roles";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { UnpricedModels } from "../../../_parts/unpriced-models";

const FROM_FILE = "As in millwright.yml";
const LIMITS = [
  { name: "monthUsd", label: "Dollars a month", usd: true },
  { name: "monthTokens", label: "Tokens a month" },
  { name: "runUsd", label: "Dollars a run", usd: true, unset: FROM_FILE },
  { name: "runTokens", label: "Tokens a run", unset: FROM_FILE },
  { name: "issueUsd", label: "Dollars an issue", usd: true, unset: "Fitted to the models' prices" },
  { name: "issueTokens", label: "Tokens an issue", unset: FROM_FILE },
] as const;

type Budgets = Pick<ProjectSettings, (typeof LIMITS)[number]["name"] | "roleUsd" | "roleTokens">;

function rolesOf({ roleUsd, roleTokens }: Budgets): string[] {
  return [...new Set([...ROLES, ...Object.keys({ ...roleUsd, ...roleTokens })])];
}

export function readBudgets({ number }: Fields, before: Budgets): Partial<Budgets> {
  const byRole = (unit: string): Record<string, number> =>
    Object.fromEntries(
      rolesOf(before)
        .map((role) => [role, number(`${unit}:${role}`)])
        .filter(([, limit]) => limit),
    );
  const limits = Object.fromEntries(LIMITS.map(({ name }) => [name, number(name) ?? null]));
  return { ...limits, roleUsd: byRole("usd"), roleTokens: byRole("tokens") };
}

export function BudgetFields({ budgets }: { budgets: Budgets }): ReactNode {
  return (
    <>
      <UnpricedModels />
      <div className="grid gap-4 sm:grid-cols-2">
        {LIMITS.map((limit) => (
          <LimitField key={limit.name} {...limit} value={budgets[limit.name]} />
        ))}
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
