import { useQuery } from "@tanstack/react-query";
import { ArrowUpRight } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { formatDuration } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { ButtonLink } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Loaded } from "@/app/_ui/states";
import { useNow } from "@/app/_ui/time";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { RunStep } from "@/server/views/live-run";
import { ActionButtons, useQuestion } from "../../../_parts/acts";
import { LogView } from "../../../_parts/gates/log-view";
import { ValidationList } from "../../../_parts/gates/validation-list";
import { messageAction } from "../../../_parts/issue-actions";
import { StatusBadge, StatusIcon } from "../../../_parts/status";
import { spent } from "../../../_parts/text";
import { useRun } from "../run-context";
import { Conversation } from "./conversation";
import { runsGates, stepLabel, stepNumber } from "./steps";

const PURPOSES: Partial<Record<RunStep["kind"], string>> = {
  survey: "Fetches the default branch, and reads its settings and governance documents.",
  analyse: "Checks the plan's claims against the repository, and works out the order of its issues.",
  carry: "Carries the issue's change over to the fixed work that it builds on.",
  publish: "Pushes the run's branch, as it was tested, to the project's origin.",
  merge: "Moves the default branch to the approved commit.",
};

function Gates({ step }: { step: RunStep }): ReactNode {
  const { runId, store } = useRun();
  const texts = useSyncExternalStore(store.subscribe, () => store.textsOf(step.id));
  return (
    <div className="grid min-h-0 flex-1 grid-cols-1 content-start gap-3 overflow-y-auto p-4">
      <Loaded query={useQuery(trpc.views.validations.queryOptions({ runId, step: step.id }))}>
        {(validations) => {
          const running = Object.entries(texts).filter(
            ([gate]) => !validations.some((each) => each.gate === gate && each.purpose === "gate"),
          );
          return (
            <>
              <ValidationList validations={validations} scope={{ runId, params: { step: String(stepNumber(step)) } }} />
              {running.map(([gate, text]) => (
                <div key={gate} className="grid grid-cols-1 gap-1.5">
                  <p className="flex items-center gap-2 font-medium">
                    <StatusIcon status="running" /> {gate}
                  </p>
                  <LogView label={`Output of ${gate}`} text={text} />
                </div>
              ))}
              {validations.length + running.length === 0 && (
                <p className="text-muted">{step.endedAt ? "No gate ran." : "No gate has printed anything yet."}</p>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Elapsed({ from, to }: { from: number; to: number | null }): ReactNode {
  const now = useNow(1_000);
  return formatDuration(Math.max(0, (to ?? now) - from));
}

export function Inspector({ step }: { step: RunStep }): ReactNode {
  const { runId, issues } = useRun();
  const [dialog, ask] = useQuestion();
  const { issue, status, note, model, startedAt, endedAt } = step;
  const coding = step.kind === "code" && endedAt === null && issue !== null;
  const message = useCan("steer") && coding && messageAction({ runId, issue }, ask);
  useCommands("This step", [message]);
  return (
    <>
      <div className="grid shrink-0 grid-cols-1 gap-1 border-b px-4 py-3">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="font-semibold">{stepLabel(step)}</h2>
          <StatusBadge status={status} />
          <span className="flex-1" />
          <ActionButtons size="sm" actions={[message]} />
          {issue && (
            <ButtonLink size="sm" variant="ghost" icon={ArrowUpRight} href={issuePath(runId, issue)} className="-mr-2">
              Issue
            </ButtonLink>
          )}
        </div>
        {issue && <p className="truncate">{issues[issue]?.title}</p>}
        <p className="wrap-anywhere caption tabular-nums">
          {startedAt === null ? "Not started" : <Elapsed from={startedAt} to={endedAt} />}
          {model && ` · ${model} · ${spent(step)}`}
        </p>
        {note && (status === "failed" || status === "waiting") && (
          <Callout tone={status === "failed" ? "danger" : "warning"} className="mt-1.5">
            {note}
          </Callout>
        )}
      </div>
      {step.thread ? (
        <Conversation step={step} />
      ) : runsGates(step) ? (
        <Gates step={step} />
      ) : (
        <p className="p-4 text-muted">{PURPOSES[step.kind]}</p>
      )}
      {dialog}
    </>
  );
}
