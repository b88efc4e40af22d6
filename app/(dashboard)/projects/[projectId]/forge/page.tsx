"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Card, Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { LimitField } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { AdminTab, Part } from "../settings/part";
import { useProject } from "../use-project";
import { AutonomyForm } from "./autonomy-form";
import { ForgeForm, type ForgeStatus } from "./forge-form";

const REFRESH_MS = 10_000;

function ForgeWatch({ projectId, status }: { projectId: string; status: ForgeStatus }): ReactNode {
  const { watch, hasWebhookSecret } = status;
  const make = useMutation(trpc.forges.makeWebhookSecret.mutationOptions());
  return (
    <Section
      title="Webhook"
      description="Optional. If the forge can reach this instance, have it send every event here, as JSON."
    >
      <Card className="grid gap-4 p-4">
        {watch?.error && <Callout tone="danger">{watch.error}</Callout>}
        <CopyField label="Webhook URL" value={`${window.location.origin}/api/forges/${projectId}/webhook`} />
        {make.data && <CopyField label="Webhook secret, shown once" value={make.data.secret} />}
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p className="text-muted">
            Forge last read: {watch?.readAt ? <Time at={watch.readAt} /> : "not yet"}. Last webhook:{" "}
            {watch?.webhookAt ? <Time at={watch.webhookAt} /> : "none"}.
          </p>
          <Button loading={make.isPending} onClick={() => make.mutate({ projectId })}>
            {hasWebhookSecret ? "Replace the secret" : "Make a secret"}
          </Button>
        </div>
      </Card>
    </Section>
  );
}

function Connection(): ReactNode {
  const project = useProject();
  const status = useQuery(trpc.forges.status.queryOptions({ projectId: project.id }, { refetchInterval: REFRESH_MS }));
  if (project.origin.startsWith("/"))
    return <Callout>This project is a local path, so it has no forge. A run ends as a branch there.</Callout>;
  return (
    <Loaded query={status}>
      {(known) => (
        <>
          <ForgeForm status={known} />
          {project.settings.forge && <ForgeWatch projectId={project.id} status={known} />}
        </>
      )}
    </Loaded>
  );
}

export default function ForgePage(): ReactNode {
  return (
    <AdminTab subject="settings">
      <Connection />
      <AutonomyForm />
      <Part
        title="Limits on briefs"
        description="A brief beyond one goes to a person before any model is paid."
        read={({ number }) => ({
          settings: { briefCharacters: number("briefCharacters") ?? null, briefTasks: number("briefTasks") ?? null },
        })}
      >
        {({ settings: { briefCharacters, briefTasks } }) => (
          <div className="grid gap-4 sm:grid-cols-2">
            <LimitField label="Characters" name="briefCharacters" value={briefCharacters} />
            <LimitField label="Unticked tasks" name="briefTasks" value={briefTasks} />
          </div>
        )}
      </Part>
    </AdminTab>
  );
}
