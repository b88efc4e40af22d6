import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Card, Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { Time } from "@/app/_ui/time";
import type { ForgeStatus } from "./forge-form";

export function ForgeWatch({ projectId, status }: { projectId: string; status: ForgeStatus }): ReactNode {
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
