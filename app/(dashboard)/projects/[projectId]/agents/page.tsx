"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { act, type Inputs, type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Button, IconButton } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Field, Select, Switch, Textarea } from "@/app/_ui/inputs";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { ROLES } from "@/server/core/library/roles";
import { useQuestion } from "../../../_parts/acts";
import { useProject } from "../use-project";

type AgentAssignment = Omit<Inputs["agents"]["cast"], "projectId">;

function RoleAssignments({ assignments }: { assignments: Outputs["agents"]["casting"] }): ReactNode {
  const projectId = useProject().id;
  const [dialog, ask] = useQuestion();
  const manages = useCan("manage-agents");
  const custom = useQuery(trpc.agents.list.queryOptions()).data?.filter(({ builtIn }) => !builtIn) ?? [];
  const names = custom.map(({ name }) => name);
  const assign = (part: AgentAssignment): Promise<void> =>
    trpcClient.agents.cast.mutate({ projectId, shown: assignments, ...part });

  const adder = (as: AgentAssignment["as"], title: string): ReactNode => {
    const fields = (
      <>
        <Field label="Agent" hint={custom.length === 0 && "There is no custom agent yet. Make one on the Agents page."}>
          <Select name="name" required options={names} />
        </Field>
        {as === "extra-reviewer" && (
          <Field label="Paths" hint="Paths or globs, one a line.">
            <Textarea name="paths" required mono />
          </Field>
        )}
      </>
    );
    const add = (): void =>
      ask({
        title,
        fields,
        submit: "Add",
        success: "Added",
        send: ({ text, lines, overwrite }) => assign({ as, overwrite, name: text("name"), paths: lines("paths") }),
      });
    return (
      manages && (
        <Button icon={Plus} onClick={add}>
          {title}
        </Button>
      )
    );
  };
  const row = (as: AgentAssignment["as"], name: string, detail?: string): ReactNode => (
    <Row
      key={name}
      detail={detail}
      title={
        <Link href={`/agents/${name}`} className="hover:underline">
          {name}
        </Link>
      }
    >
      {manages && (
        <IconButton
          size="sm"
          icon={Trash2}
          label={`Remove ${name}`}
          onClick={() => act(assign({ as, name, remove: true }), "Removed")}
        />
      )}
    </Row>
  );
  return (
    <>
      <Section
        title="Roles"
        description="A custom agent brings its own instructions and model, and never gets more tools or inputs than its role."
      >
        <div className="grid gap-4 sm:grid-cols-2 lg:grid-cols-5">
          {ROLES.map((as) => (
            <Field key={as} label={sentence(as)}>
              <Select
                disabled={!manages}
                value={assignments.roles[as] ?? ""}
                options={[["", "Built in"], ...names]}
                onValue={(name) =>
                  act(assign({ as, name: name || (assignments.roles[as] ?? ""), remove: !name }), "Saved")
                }
              />
            </Field>
          ))}
        </div>
        <Switch
          label="Send the scribe after each run"
          hint="It proposes lessons from the run's mistakes, and writes the project's first articles."
          disabled={!manages}
          checked={assignments.scribe}
          onCheckedChange={(on) => act(trpcClient.agents.setScribe.mutate({ projectId, on }), "Saved")}
        />
      </Section>
      <RowsSection
        title="Specialists"
        description="The planner may assign one to an issue, in place of the coder."
        actions={adder("specialist", "Add a specialist")}
        empty="No specialists."
      >
        {assignments.specialists.map((name) =>
          row("specialist", name, custom.find((each) => each.name === name)?.description),
        )}
      </RowsSection>
      <RowsSection
        title="Extra reviewers"
        description="Each also reviews any attempt that changes one of its paths."
        actions={adder("extra-reviewer", "Add a reviewer")}
        empty="No extra reviewers."
      >
        {assignments.reviewers.map(({ agent, paths }) => row("extra-reviewer", agent, paths.join(", ")))}
      </RowsSection>
      {dialog}
    </>
  );
}

export default function ProjectAgentsPage(): ReactNode {
  const projectId = useProject().id;
  return (
    <Loaded query={useQuery(trpc.agents.casting.queryOptions({ projectId }))}>
      {(assignments) => <RoleAssignments assignments={assignments} />}
    </Loaded>
  );
}
