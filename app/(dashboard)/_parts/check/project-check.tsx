import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { act, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { ProjectCheck } from "@/server/checks/stored-check";
import { notesOf } from "@/server/core/check/check-notes";
import type { CheckReport } from "@/server/core/check/check-report";
import { useQuestion } from "../acts";
import { LogView } from "../gates/log-view";
import { HOST_RISK } from "../refused-host";
import { StatusIcon } from "../status";
import { Code, Commit, FoldCard } from "../text";
import { CauseView, withCode } from "./cause-view";
import { CheckSteps } from "./check-steps";
import { RUNNING_MS, useCheck } from "./use-check";

type Props = { projectId: string };

const UNFINISHED = {
  stopped: "The latest check was stopped.",
  interrupted: "The latest check did not finish, because its worker stopped. Run it again.",
};

function AllowHost({ projectId, host }: Props & { host: string }): ReactNode {
  const [dialog, ask] = useQuestion();
  async function send(): Promise<void> {
    const [shown, settings] = [{ settings: { allowedHosts: [] } }, { allowedHosts: [host] }];
    await trpcClient.projects.update.mutate({ projectId, shown, settings });
    await trpcClient.checks.start.mutate({ projectId });
  }
  const question = { title: `Allow ${host}?`, description: HOST_RISK, submit: "Allow", success: "Allowed", send };
  return (
    <>
      <Button size="sm" onClick={() => ask(question)}>
        Allow this host and check again
      </Button>
      {dialog}
    </>
  );
}

function Head({ report: { branch, commit } }: { report: CheckReport }): ReactNode {
  return (
    commit && (
      <>
        <Code>{branch}</Code> at <Commit hash={commit} />,{" "}
      </>
    )
  );
}

function Result({ projectId, report, at }: Props & { report: CheckReport; at: Date }): ReactNode {
  const hostAction = (host: string): ReactNode => <AllowHost projectId={projectId} host={host} />;
  const notes = (ofFailure: boolean): ReactNode =>
    notesOf(report).map(
      ({ text, cause, isFailure }) =>
        isFailure === ofFailure && (
          <div key={text} className="grid grid-cols-1 gap-2">
            <p className={cn("wrap-anywhere whitespace-pre-line", !isFailure && "text-muted")}>{withCode(text)}</p>
            {cause && <CauseView cause={cause} projectId={projectId} hostAction={hostAction} />}
          </div>
        ),
    );
  return (
    <>
      <Callout tone={report.passed ? "success" : "danger"}>
        <span className="font-medium">{report.passed ? "The check passed." : "The check failed."}</span> It checked{" "}
        <Head report={report} />
        <Time at={at} />.
      </Callout>
      {notes(true)}
      <CheckSteps report={report} isRunning={false} />
      {notes(false)}
      {report.warnings.map((warning) => (
        <Callout key={warning}>{warning}</Callout>
      ))}
    </>
  );
}

function Output({ projectId, check: { status, startedAt } }: Props & { check: ProjectCheck }): ReactNode {
  // The key changes as a check begins and ends, so that its last lines are read too.
  const { data } = useQuery({
    queryKey: ["check-output", projectId, status, startedAt],
    queryFn: () => trpcClient.checks.output.query({ projectId }),
    placeholderData: keepPreviousData,
    refetchInterval: status === "running" && RUNNING_MS,
  });
  return <LogView label="The check's output" text={data || "Nothing has been printed."} />;
}

function Standing({ projectId, check }: Props & { check: ProjectCheck }): ReactNode {
  const { status, startedAt, progress, result, resultAt } = check;
  const isRunning = status === "running";
  return (
    <>
      {isRunning && (
        <p role="status" className="flex items-center gap-2">
          <StatusIcon status="running" />
          <span>
            {progress ? "Checking " : "Reading the repository, "}
            {progress && <Head report={progress} />}
            started <Time at={startedAt} />. It goes on if you leave this page.
          </span>
        </p>
      )}
      {!isRunning && status !== "done" && (
        <Callout tone="warning">
          {UNFINISHED[status]}
          {result && " The result below is from an earlier check."}
        </Callout>
      )}
      {progress && (isRunning || !result) && <CheckSteps report={progress} isRunning={isRunning} />}
      {!isRunning && result && resultAt && <Result projectId={projectId} report={result} at={resultAt} />}
      <FoldCard summary="Output">
        <Output projectId={projectId} check={check} />
      </FoldCard>
    </>
  );
}

export function ProjectCheckSection({ projectId }: Props): ReactNode {
  const query = useCheck(projectId);
  const check = query.data;
  const button =
    check?.status === "running" ? (
      <Button icon={Square} onClick={() => act(trpcClient.checks.stop.mutate({ projectId }))}>
        Stop the check
      </Button>
    ) : (
      <Button icon={Play} onClick={() => act(trpcClient.checks.start.mutate({ projectId }))}>
        {check ? "Check again" : "Run the check"}
      </Button>
    );
  return (
    <Section
      title="Check"
      description="Set-up and every gate on the default branch, in a sandbox and with no model."
      actions={useCan("manage-projects") && check !== undefined && button}
    >
      <Loaded query={query}>
        {check ? (
          <Standing projectId={projectId} check={check} />
        ) : (
          <p className="rounded-lg border border-dashed px-4 py-5 text-center text-muted">
            The project has not been checked yet.
          </p>
        )}
      </Loaded>
    </Section>
  );
}
