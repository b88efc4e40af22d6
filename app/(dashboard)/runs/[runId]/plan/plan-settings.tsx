import { GitCommitHorizontal, Pencil, Plus, Trash2 } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/app/_lib/use-me";
import { Button, IconButton } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { SettingsSource } from "@/server/core/run/plan/describe-plan";
import { setupLines } from "@/server/core/settings/describe-settings";
import { describePart, type SettingsPart } from "@/server/core/settings/settings-change";
import type { PlanVersion, PlanView } from "@/server/views/read-plan";
import type { Ask } from "../../../_parts/acts";
import { ValidationList } from "../../../_parts/gates/validation-list";
import { StatusIcon } from "../../../_parts/status";
import { codes, Facts } from "../../../_parts/text";
import { useRun } from "../run-context";
import type { Editable } from "./edit-plan";
import { commitQuestion, gateQuestion, gateRemovalQuestion, setupQuestion } from "./edit-settings";
import { SetupAgent, TestFiles } from "./setup-agent";

const MAX_RED = 50;

/** These have a row only where there is something to say. */
const RARER_KEYS = [
  ["prepare", "Prepare"],
  ["packages", "Packages"],
  ["env", "Variables"],
  ["services", "Services"],
] as const;

interface SettingsProps {
  view: PlanView;
  plan: PlanVersion;
  editable: Editable | null;
  ask: Ask;
}

function Source({ source }: { source: SettingsSource }): ReactNode {
  const verb = source.isRemoved ? "Taken out" : "Set";
  if (source.from === "person") return `${verb} by ${source.name}`;
  if (source.from !== "run")
    return {
      file: "From millwright.yml",
      proposal: "Proposed from the files",
      planner: "Added by the planner",
      agent: `${verb} by the set-up agent`,
    }[source.from];
  return (
    <>
      {source.isRemoved ? "Taken out in " : "Kept from "}
      <Link href={`/runs/${source.id}/plan`} className="link">
        {source.title}
      </Link>
    </>
  );
}

function Row(props: {
  plan: PlanVersion;
  part: SettingsPart;
  label: string;
  value?: string | string[];
  children?: ReactNode;
}): ReactNode {
  const source = props.plan.sources.find(({ part }) => part === props.part);
  return (
    <li aria-label={describePart(props.part)} className="flex min-h-10 items-center gap-3 py-1.5 pr-2 pl-4">
      <span className="wrap-anywhere w-20 shrink-0 text-muted">{props.label}</span>
      <div className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-3 gap-y-1">
        <span className="flex min-w-0 flex-wrap gap-1">{codes([props.value ?? []].flat()) || "None"}</span>
        <span className="caption">{source && <Source source={source} />}</span>
      </div>
      <div className="flex w-14 shrink-0 empty:hidden">{props.children}</div>
    </li>
  );
}

function OnTheBase({ view, plan }: Pick<SettingsProps, "view" | "plan">): ReactNode {
  const { runId, head } = useRun();
  const { settings, onBase } = plan;
  if (view.isBare)
    return <p className="text-muted">The repository has no code yet, so nothing was tried on the base.</p>;
  if (!onBase) {
    return (
      !head.endedAt &&
      view.setupAgent?.outcome !== null &&
      plan.standing === "checking" && (
        <p className="flex items-center gap-2 text-muted">
          <StatusIcon status="running" /> These are being tried on the base.
        </p>
      )
    );
  }
  // Later versions may have tried other commands under the same names.
  const tried = view.validations.filter(({ number }) => number <= (onBase.lastValidation ?? number));
  const results = settings.gates.flatMap(({ name }) => tried.findLast(({ gate }) => gate === name) ?? []);
  const awaited = plan.awaited.filter(({ gate }) => onBase.problems.some((problem) => problem.gate === gate));
  return (
    <>
      {results.length > 0 && <h3 className="mt-1 font-medium caption">On the base</h3>}
      <ValidationList validations={results} scope={{ runId }} />
      {onBase.testFiles && <TestFiles count={onBase.testFiles} />}
      {plan.redChecks.map((check) => (
        <Callout key={check}>{check}</Callout>
      ))}
      {awaited.map(({ gate, issue }) => (
        <Callout key={`${gate} ${issue}`}>
          {`The gate "${gate}" does not pass on the base. The plan says that ${issue} brings what it needs, so that issue is the first that must pass it.`}
        </Callout>
      ))}
      {onBase.previewFailure && (
        <Callout tone="warning">{`The preview does not start on the base.\n${onBase.previewFailure}`}</Callout>
      )}
      {onBase.dropped.map(({ gate, reason }) => (
        <Callout key={gate}>{`The proposed gate "${gate}" is left out. ${reason}`}</Callout>
      ))}
    </>
  );
}

function CommitOffer({
  view: { settingsToCommit, settingsIssue },
  ask,
}: Pick<SettingsProps, "view" | "ask">): ReactNode {
  const { runId, issues } = useRun();
  const signs = useCan("sign");
  if (settingsToCommit) {
    const action = signs && (
      <Button size="sm" icon={GitCommitHorizontal} onClick={() => ask(commitQuestion(runId, settingsToCommit))}>
        Commit millwright.yml
      </Button>
    );
    return <Callout action={action}>Not all of this is in millwright.yml.</Callout>;
  }
  return (
    settingsIssue &&
    issues[settingsIssue]?.status !== "dropped" && (
      <p className="text-muted">
        The issue{" "}
        <Link href={issuePath(runId, settingsIssue)} className="link">
          {settingsIssue}
        </Link>{" "}
        commits millwright.yml to the run's branch.
      </p>
    )
  );
}

export function PlanSettings({ view, plan, editable, ask }: SettingsProps): ReactNode {
  const { settings, sources, onBase } = plan;
  const { preview } = settings;
  const red = Object.values(onBase?.alreadyRed ?? {}).flat();
  const moreRed = red.length - MAX_RED;
  const gone = sources.filter(({ part, isRemoved }) => isRemoved && part.startsWith("gate:"));
  const edit = (what: string): ReactNode =>
    editable && (
      <IconButton size="sm" icon={Pencil} label={`Edit ${what}`} onClick={() => ask(setupQuestion(editable))} />
    );
  const add = editable && (
    <Button size="sm" icon={Plus} onClick={() => ask(gateQuestion(editable))}>
      Add a gate
    </Button>
  );
  return (
    <Section
      title="Set-up and gates"
      description="Signing freezes them. Later runs keep what the plan changed."
      actions={add}
    >
      <ul className="divide-y rounded-lg border">
        <Row plan={plan} part="setup" label="Set-up" value={settings.setup}>
          {edit("the set-up")}
        </Row>
        {RARER_KEYS.filter(([key]) => sources.some(({ part }) => part === key)).map(([key, label]) => (
          <Row key={key} plan={plan} part={key} label={label} value={setupLines(settings, key)}>
            {edit(describePart(key))}
          </Row>
        ))}
        {settings.gates.map((gate) => (
          <Row key={gate.name} plan={plan} part={`gate:${gate.name}`} label={gate.name} value={gate.run ?? gate.kind}>
            {editable && (
              <IconButton
                size="sm"
                icon={Pencil}
                label={`Edit the gate ${gate.name}`}
                onClick={() => ask(gateQuestion(editable, gate))}
              />
            )}
            {editable && settings.gates.length > 1 && (
              <IconButton
                size="sm"
                icon={Trash2}
                label={`Take out the gate ${gate.name}`}
                onClick={() => ask(gateRemovalQuestion(editable, gate.name))}
              />
            )}
          </Row>
        ))}
        {gone.map(({ part }) => (
          <Row key={part} plan={plan} part={part} label={part.slice("gate:".length)} />
        ))}
        <Row plan={plan} part="preview" label="Preview" value={preview && `${preview.run} (port ${preview.port})`}>
          {edit("the preview")}
        </Row>
      </ul>
      <Facts
        className="empty:hidden"
        facts={[
          ["Protected", codes(settings.protected)],
          ["Already red", red.length > 0 && [codes(red.slice(0, MAX_RED)), moreRed > 0 && `and ${moreRed} more`]],
        ]}
      />
      {view.setupAgent && <SetupAgent agent={view.setupAgent} />}
      {view.overruled.length > 0 && (
        <Callout>{`millwright.yml has changed, and replaces what earlier runs signed for: ${view.overruled.join(", ")}.`}</Callout>
      )}
      {plan.standing === "signed" && <CommitOffer view={view} ask={ask} />}
      <OnTheBase view={view} plan={plan} />
    </Section>
  );
}
