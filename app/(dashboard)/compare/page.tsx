"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { Scale } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { plural } from "@/app/_lib/format";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { Section } from "@/app/_ui/card";
import { ActForm } from "@/app/_ui/form";
import { Checkbox, Field, Textarea } from "@/app/_ui/inputs";
import { Page } from "@/app/_ui/page-frame";
import { ProjectSelect } from "@/app/_ui/project-select";
import { LoadedRows, Row } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";

function NewComparison(): ReactNode {
  const router = useRouter();
  const { data: projects = [] } = useProjects();
  const [chosen, choose] = useState("");
  const projectId = chosen || (projects[0]?.id ?? "");
  const { data: runs = [] } = useQuery(trpc.comparisons.signedRuns.queryOptions(projectId ? { projectId } : skipToken));
  return (
    <Section
      title="New comparison"
      description="Builds each chosen plan again under each variant, from its own base. It spends tokens as a run does, and pushes and merges nothing."
    >
      <ActForm
        submit="Compare"
        send={async ({ all, lines }) => {
          const comparison = { projectId, runIds: all("runs"), variants: lines("variants") };
          const { id } = await trpcClient.comparisons.start.mutate(comparison);
          router.push(`/compare/${id}`);
        }}
      >
        <Field label="Project">
          <ProjectSelect required value={projectId} onValue={choose} />
        </Field>
        <fieldset className="grid max-h-64 gap-2 overflow-y-auto">
          <legend className="mb-1.5 font-medium">Signed plans</legend>
          {runs.length === 0 && <p className="text-muted">This project has none yet.</p>}
          {runs.map(({ id, title, issuesTotal, filedAt }) => (
            <Checkbox
              key={id}
              name="runs"
              value={id}
              label={title}
              hint={
                <>
                  {plural(issuesTotal, "issue")}, <Time at={filedAt} />
                </>
              }
            />
          ))}
        </fieldset>
        <Field
          label="Variants"
          hint="One a line: current, a model such as coder=openai:NAME, or an agent such as coder=my-coder@2. Join several changes with commas."
        >
          <Textarea name="variants" required defaultValue={"current\n"} mono />
        </Field>
      </ActForm>
    </Section>
  );
}

export default function ComparisonsPage(): ReactNode {
  return (
    <Page title="Compare" width="narrow" crumbs={[{ href: "/agents", label: "Agents" }]}>
      {useCan("sign") && <NewComparison />}
      <Section title="Comparisons">
        <LoadedRows query={useQuery(trpc.comparisons.list.queryOptions())} empty="None yet.">
          {({ id, variants, trials, by, at }) => (
            <Row
              key={id}
              href={`/compare/${id}`}
              icon={Scale}
              title={variants.map(({ name }) => name).join(" · ")}
              detail={`${plural(trials.length / variants.length, "plan")}, by ${by.name}`}
            >
              <Time at={at} className="caption" />
            </Row>
          )}
        </LoadedRows>
      </Section>
    </Page>
  );
}
