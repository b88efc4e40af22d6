import type { ReactNode } from "react";
import { useCan } from "@/app/_lib/use-me";
import { Callout } from "@/app/_ui/callout";
import type { Need } from "@/server/core/run/state";
import { leastRole } from "@/server/core/team/permissions";
import { unpricedModelOf } from "@/server/core/work/budget-alerts";
import { useQuestion } from "../acts";
import { NEED_KINDS } from "./kinds";

/** What a person needs to know to answer, and the means to. */
export function NeedPanel({ runId, need }: { runId: string; need: Need }): ReactNode {
  const permission = unpricedModelOf(need.subject) ? "manage-models" : NEED_KINDS[need.kind].permission;
  const allowed = useCan(permission);
  const role = leastRole(permission);
  const [dialog, ask] = useQuestion();
  const { Panel } = NEED_KINDS[need.kind];
  return (
    <div className="grid grid-cols-1 gap-4">
      <Panel runId={runId} need={need} allowed={allowed} ask={ask} />
      {!allowed && (
        <Callout>
          It takes {role === "admin" ? "an" : "a"} {role} to answer this.
        </Callout>
      )}
      {dialog}
    </div>
  );
}
