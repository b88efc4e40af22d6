import { useQuery } from "@tanstack/react-query";
import { Download, RotateCcw } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { formatDuration } from "@/app/_lib/format";
import { act, READ_ONCE, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { Validation } from "@/server/core/gates/validation";
import { type Question, TextField, useQuestion } from "../acts";
import { Screenshots } from "../screenshots";
import { StatusIcon } from "../status";
import { Commit, Fold, Verbatim } from "../text";
import { LogView } from "./log-view";

const PURPOSES: Record<Validation["purpose"], string | null> = {
  gate: null,
  "red-proof": "Red proof",
  "old-tests": "Old tests",
  "held-out": "Held-out tests",
};
const MAX_TESTS = 20;

interface ValidationScope {
  runId: string;
  /** What a link to a line must hold besides the page's own address. */
  params?: Record<string, string>;
  /** The commit whose gates can be run again, and its issue; null for the integration branch. */
  rerun?: { commit: string; issue: string | null };
  /** The names of quarantined tests. Without it, none can be quarantined. */
  quarantined?: string[];
}

interface ValidationProps {
  validation: Validation;
  scope: ValidationScope;
}

function StoredLog({ validation: { number, gate }, scope }: ValidationProps): ReactNode {
  const search = useSearchParams();
  const log = useQuery(trpc.views.log.queryOptions({ runId: scope.runId, number }, READ_ONCE));
  const current = search.get("validation") === String(number) ? Number(search.get("line")) || 0 : 0;
  const hrefOf = (line: number): string =>
    `?${new URLSearchParams({ ...Object.fromEntries(search), ...scope.params, validation: String(number), line: String(line) })}`;
  return (
    <Loaded query={log}>
      {(text) => <LogView label={`Log of ${gate}`} text={text} lines={{ current, hrefOf }} />}
    </Loaded>
  );
}

function quarantineQuestion(runId: string, name: string): Question {
  return {
    title: "Quarantine a flaky test",
    description: `For the rest of this run, a failure of "${name}" fails no gate. The evidence report says so, with your name.`,
    fields: <TextField label="Reason" />,
    submit: "Quarantine",
    success: "Quarantined",
    send: (fields) => trpcClient.runs.quarantine.mutate({ runId, name, reason: fields.text("text") }),
  };
}

function Details({ validation, scope }: ValidationProps): ReactNode {
  const { number, gate, purpose, commit, failedTests, flakyTests, lostTests, screenshots, log, failure } = validation;
  const { runId, rerun, quarantined } = scope;
  const [dialog, ask] = useQuestion();
  const steers = useCan("steer") && purpose === "gate";
  const runAgain = (issue: string | null): void =>
    act(trpcClient.runs.rerunGates.mutate({ runId, issue, gates: [gate] }), `Running ${gate} again`);
  const href = `/api/runs/${runId}/validations/${number}`;
  const tests = Object.entries({ Failed: failedTests, Flaky: flakyTests, Lost: lostTests }).flatMap(([how, names]) =>
    [...new Set(names)].map((name) => ({ how, name })),
  );
  return (
    <div className="grid grid-cols-1 gap-2.5 px-3 pb-3">
      {tests.slice(0, MAX_TESTS).map(({ how, name }) => (
        <div key={how + name} className="flex items-center gap-2">
          <Badge tone={how === "Flaky" ? "warning" : "danger"}>{how}</Badge>
          <span className="wrap-anywhere min-w-0 flex-1 font-mono text-xs">{name}</span>
          {quarantined?.includes(name) && <Badge>Quarantined</Badge>}
          {steers && how !== "Lost" && quarantined?.includes(name) === false && (
            <Button size="sm" variant="ghost" onClick={() => ask(quarantineQuestion(runId, name))}>
              Quarantine
            </Button>
          )}
        </div>
      ))}
      {tests.length > MAX_TESTS && <p className="text-muted">And {tests.length - MAX_TESTS} more.</p>}
      <Screenshots shots={screenshots.map(({ name }, index) => ({ name, path: `${href}/screenshots/${index}` }))} />
      {log ? <StoredLog validation={validation} scope={scope} /> : failure && <Verbatim>{failure}</Verbatim>}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 caption">
        <span className="flex-1">
          Validation {number} on <Commit hash={commit} />, <Time at={validation.at} />
        </span>
        {log && (
          <a href={`${href}/log`} download className="flex h-7 items-center gap-1.5 font-medium hover:text-fg">
            <Download className="size-3.5" /> Download log
          </a>
        )}
        {steers && rerun?.commit === commit && (
          <Button size="sm" icon={RotateCcw} className="text-fg" onClick={() => runAgain(rerun.issue)}>
            Run again
          </Button>
        )}
      </div>
      {dialog}
    </div>
  );
}

interface ValidationListProps {
  validations: Validation[];
  scope: ValidationScope;
}

/** The validation that the address names starts open. If it names none, the first failed one does. */
export function ValidationList({ validations, scope }: ValidationListProps): ReactNode {
  const linked = Number(useSearchParams().get("validation"));
  const opened =
    validations.find(({ number }) => number === linked) ??
    validations.find(({ purpose, failure }) => purpose !== "red-proof" && failure !== null);
  return (
    <ul aria-label="Validations" className="min-w-0 divide-y rounded-lg border empty:hidden">
      {validations.map((validation) => {
        const { number, gate, purpose, status, summary, cached, durationMs } = validation;
        // A red proof runs new tests on the old code, where they are meant to fail.
        const hopedFor = purpose === "red-proof" && status === "failed";
        const row = (
          <>
            <StatusIcon status={status} className={hopedFor ? "text-muted" : undefined} />
            <span className="max-w-1/2 shrink-0 truncate font-medium">{gate}</span>
            {PURPOSES[purpose] && <Badge>{PURPOSES[purpose]}</Badge>}
            <span className="wrap-anywhere min-w-0 flex-1 truncate text-muted in-aria-expanded:whitespace-normal">
              {hopedFor ? `On the base's code: ${summary}` : summary}
            </span>
            <span className="shrink-0 caption tabular-nums">{cached ? "Cached" : formatDuration(durationMs)}</span>
          </>
        );
        return (
          <li key={number}>
            <Fold summary={row} open={validation === opened} className="min-h-9 px-3 py-1.5">
              <Details validation={validation} scope={scope} />
            </Fold>
          </li>
        );
      })}
    </ul>
  );
}
