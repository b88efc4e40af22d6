"use client";

import { FolderGit2, Lock } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button, ButtonLink } from "@/app/_ui/button";
import { ActForm, linesOf } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import { Page } from "@/app/_ui/page-frame";
import { ProjectSelect } from "@/app/_ui/project-select";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { PRESETS } from "@/server/core/recurring/presets";
import type { Contract } from "@/server/core/run/plan/contract";
import { CheckNotice } from "../../_parts/check/check-notice";
import { KIND_OPTIONS } from "../../_parts/issue-kinds";
import { ScheduleFields, scheduleDraftOf, timingOf } from "../../_parts/schedule-fields";
import { useDraft } from "../../_parts/use-draft";
import { BriefEditor } from "./brief-editor";

const EMPTY = {
  projectId: "",
  title: "",
  text: "",
  autoSign: false,
  single: false,
  kind: "feature" as Contract["kind"],
  claims: "",
  criteria: "",
};
type BriefDraft = typeof EMPTY;

interface DraftProps {
  draft: BriefDraft;
  change: (part: Partial<BriefDraft>) => void;
}

function SingleIssue({ draft, change }: DraftProps): ReactNode {
  return (
    <div className="grid gap-4 rounded-lg border bg-subtle p-4 sm:grid-cols-2">
      <Field label="Criteria" hint="One a line. If empty, it must do what the brief asks." className="col-span-full">
        <Textarea value={draft.criteria} onValue={(criteria) => change({ criteria })} />
      </Field>
      <Field label="Claims" hint="Paths or globs that it may change, one a line. If empty, any that is not protected.">
        <Textarea rows={2} placeholder="src/**" mono value={draft.claims} onValue={(claims) => change({ claims })} />
      </Field>
      <Field label="Kind" hint="A feature or a fix needs a test that fails without it.">
        <Select options={KIND_OPTIONS} value={draft.kind} onValue={(kind) => change({ kind })} />
      </Field>
    </div>
  );
}

function FilingOptions({ draft, change }: DraftProps): ReactNode {
  const maySign = useCan("sign");
  return (
    <>
      <Checkbox
        label="File as a single issue"
        hint="For a small job: no planner, and the brief is the contract."
        checked={draft.single}
        onCheckedChange={(on) => change({ single: on === true })}
      />
      {draft.single && <SingleIssue draft={draft} change={change} />}
      {maySign && (
        <Checkbox
          label="Sign the plan in my name"
          hint="Coders start at once, unless the plan's review or the gates raise a doubt."
          checked={draft.autoSign}
          onCheckedChange={(on) => change({ autoSign: on === true })}
        />
      )}
    </>
  );
}

function listed(text: string): string[] | undefined {
  return text.trim() ? linesOf(text) : undefined;
}

function BriefForm({ projects }: { projects: { id: string; name: string }[] }): ReactNode {
  const router = useRouter();
  const maySign = useCan("sign");
  const [linked, setLinked] = useUrlState("project");
  const [draft, save] = useDraft("brief", EMPTY);
  const [repeat, setRepeat] = useUrlState("repeat");
  const [schedule, setSchedule] = useState(() =>
    scheduleDraftOf({ cron: PRESETS.weekly?.cron ?? "", timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone }),
  );
  const projectId =
    [linked, draft.projectId].find((id) => projects.some((project) => project.id === id)) ?? projects[0]?.id ?? "";
  const change = (part: Partial<BriefDraft>): void => save({ ...draft, projectId, ...part });
  async function file(): Promise<void> {
    const { text, title, autoSign, single, kind, claims, criteria } = draft;
    const brief = { projectId, brief: text, title: title.trim() || undefined };
    if (repeat) {
      await trpcClient.recurring.add.mutate({ ...brief, ...timingOf(schedule) });
      return router.push("/recurring");
    }
    const issue = single ? { kind, claims: listed(claims), criteria: listed(criteria) } : undefined;
    const { runId } = await trpcClient.briefs.file.mutate({ ...brief, autoSign: maySign && autoSign, issue });
    router.push(`/runs/${runId}`);
  }
  const actions = (draft.text || draft.title) && (
    <>
      <span className="mr-auto caption">The draft is kept in this browser.</span>
      <Button variant="ghost" onClick={() => save(null)}>
        Discard
      </Button>
    </>
  );
  return (
    <ActForm
      keepsText
      send={file}
      onDone={() => save(null)}
      submit={repeat ? "Schedule the brief" : "File the brief"}
      actions={actions}
      className="grid-cols-1"
    >
      <div className="grid gap-4 sm:grid-cols-[14rem_1fr]">
        <Field label="Project">
          <ProjectSelect
            required
            value={projectId}
            onValue={(id) => {
              setLinked("");
              change({ projectId: id });
            }}
          />
        </Field>
        <Field label="Title">
          <Input
            maxLength={200}
            placeholder="If empty, the brief's first line"
            value={draft.title}
            onValue={(title) => change({ title })}
          />
        </Field>
      </div>
      <CheckNotice projectId={projectId} isForBrief />
      <BriefEditor projectId={projectId} text={draft.text} onChange={(text) => change({ text })} />
      <Checkbox
        label="Repeat on a schedule"
        hint="Each run's plan and merge wait for a person, unless the project's policy signs or approves them."
        checked={repeat !== ""}
        onCheckedChange={(on) => setRepeat(on === true ? "1" : "")}
      />
      {repeat ? (
        <ScheduleFields value={schedule} onChange={setSchedule} />
      ) : (
        <FilingOptions draft={draft} change={change} />
      )}
    </ActForm>
  );
}

export default function NewBriefPage(): ReactNode {
  const projects = useProjects();
  const noProject = (
    <EmptyState
      icon={FolderGit2}
      title="There is no project yet"
      action={<ButtonLink href="/projects">Go to projects</ButtonLink>}
    >
      A brief is filed against a git repository, which an admin adds.
    </EmptyState>
  );
  return (
    <Page title="New brief" width="narrow">
      {useCan("file-brief") ? (
        <Loaded query={projects} empty={noProject}>
          {(list) => <BriefForm projects={list} />}
        </Loaded>
      ) : (
        <EmptyState icon={Lock} title="Viewers cannot file briefs">
          Ask an admin for the member role.
        </EmptyState>
      )}
    </Page>
  );
}
