import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Callout } from "@/app/_ui/callout";
import { Loaded } from "@/app/_ui/states";
import type { Need } from "@/server/core/run/state";
import { leastRole } from "@/server/core/team/permissions";
import { unpricedModelOf } from "@/server/core/work/budget-alerts";
import { useQuestion } from "../acts";
import { RefusedHosts } from "../refused-host";
import { NEED_KINDS } from "./kinds";

/** What a person needs to know to answer, and the means to. */
export function NeedPanel({ runId, need }: { runId: string; need: Need }): ReactNode {
  const permission = unpricedModelOf(need.subject) ? "manage-models" : NEED_KINDS[need.kind].permission;
  const allowed = useCan(permission);
  const role = leastRole(permission);
  const [dialog, ask] = useQuestion();
  const query = useQuery(trpc.views.offers.queryOptions({ runId, need: need.key }));
  const { Panel } = NEED_KINDS[need.kind];
  return (
    <div className="grid grid-cols-1 gap-4">
      <Loaded query={query}>
        {(offers) => (
          <>
            <RefusedHosts runId={runId} issue={need.kind === "blocked" ? need.issue : null} hosts={offers.hosts} />
            <Panel runId={runId} need={need} offers={offers} allowed={allowed} ask={ask} />
          </>
        )}
      </Loaded>
      {!allowed && (
        <Callout>
          It takes {role === "admin" ? "an" : "a"} {role} to answer this.
        </Callout>
      )}
      {dialog}
    </div>
  );
}
