"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout, ErrorCallout } from "@/app/_ui/callout";
import { ConfirmButton } from "@/app/_ui/dialog";
import { Field, Input, Switch } from "@/app/_ui/inputs";
import { Row, Rows } from "@/app/_ui/rows";
import { CredentialField, readCredential } from "../../credential-field";
import { useProject } from "../use-project";
import { BudgetFields, readBudgets } from "./budgets";
import { AdminTab, Part, type PartProps } from "./part";

function ConnectionTest({ projectId }: { projectId: string }): ReactNode {
  const { mutate, data, error, isPending } = useMutation(
    trpc.environments.testConnection.mutationOptions({ meta: { inlineError: true } }),
  );
  return (
    <>
      <Button className="justify-self-start" loading={isPending} onClick={() => mutate({ projectId })}>
        Test the saved connection
      </Button>
      <ErrorCallout error={error} />
      {data && (
        <Callout tone="success">
          {data.commit ? `Fetched ${data.branch} at ${data.commit.slice(0, 10)}.` : "Reached it. It has no commit yet."}
        </Callout>
      )}
    </>
  );
}

function Archive(): ReactNode {
  const { id, name } = useProject();
  const router = useRouter();
  return (
    <Rows>
      <Row
        title="Archive this project"
        detail="It takes no more briefs. Its runs stay on the record, and the repository is left as it is."
      >
        <ConfirmButton
          button={<Button variant="danger">Archive</Button>}
          title={`Archive ${name}?`}
          description="To bring it back, add its repository again."
          action="Archive"
          success="Project archived"
          send={() => trpcClient.projects.archive.mutate({ projectId: id }).then(() => router.push("/projects"))}
        />
      </Row>
    </Rows>
  );
}

export default function ProjectSettingsPage(): ReactNode {
  const { id, origin } = useProject();
  const readRules: PartProps["read"] = ({ checked, list }) => ({
    settings: {
      secondApprover: checked("secondApprover"),
      waitForAccepted: checked("waitForAccepted"),
      allowedHosts: list("allowedHosts"),
    },
  });
  return (
    <AdminTab subject="settings">
      <Part title="General" read={(fields) => ({ name: fields.text("name"), ...readCredential(fields) })}>
        {({ name }) => (
          <>
            <Field label="Name">
              <Input name="name" defaultValue={name} required />
            </Field>
            <Field label="Repository">
              <Input value={origin} disabled />
            </Field>
            <CredentialField origin={origin} replacing />
            <ConnectionTest projectId={id} />
          </>
        )}
      </Part>
      <Part
        title="Rules"
        description="Set-up and gates are in the repository's millwright.yml. Nothing in the repository can change these."
        read={readRules}
      >
        {({ settings }) => (
          <>
            <Switch
              name="secondApprover"
              label="Require a second approver"
              hint="Two different people must approve a merge."
              defaultChecked={settings.secondApprover}
            />
            <Switch
              name="waitForAccepted"
              label="Wait for accepted dependencies"
              hint="Slower, but no tokens go on work that is built on a commit that then fails."
              defaultChecked={settings.waitForAccepted}
            />
            <Field label="Hosts that set-up may reach" hint="Besides the package registries. Separated by commas.">
              <Input
                name="allowedHosts"
                defaultValue={settings.allowedHosts.join(", ")}
                placeholder="packages.example.com"
              />
            </Field>
          </>
        )}
      </Part>
      <Part
        title="Budgets"
        description="An alarm comes at 70%. Work pauses when one is spent."
        read={(fields, { settings }) => ({ settings: readBudgets(fields, settings) })}
      >
        {({ settings }) => <BudgetFields budgets={settings} />}
      </Part>
      <Archive />
    </AdminTab>
  );
}
