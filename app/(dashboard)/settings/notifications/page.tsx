"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Hash, Plus, Trash2, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useProjects } from "@/app/_lib/use-projects";
import { Badge } from "@/app/_ui/badge";
import { Button, IconButton } from "@/app/_ui/button";
import { ConfirmButton, DialogButton } from "@/app/_ui/dialog";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { AddChannel } from "./add-channel";

function ChannelRow({ channel }: { channel: Outputs["notifications"]["list"][number] }): ReactNode {
  const { id, kind, name, host, projectId, lastError, lastSentAt } = channel;
  const project = useProjects().data?.find((each) => each.id === projectId);
  const test = useMutation(trpc.notifications.test.mutationOptions({ meta: { success: "Test sent" } }));
  return (
    <Row
      icon={kind === "slack" ? Hash : Webhook}
      title={name}
      detail={lastError ?? `${host} · ${projectId ? (project?.name ?? "One project") : "All projects"}`}
    >
      {lastError && <Badge tone="danger">Failing</Badge>}
      {!lastError && lastSentAt && (
        <span className="caption">
          Sent <Time at={lastSentAt} />
        </span>
      )}
      <Button size="sm" loading={test.isPending} onClick={() => test.mutate({ id })}>
        Send a test
      </Button>
      <ConfirmButton
        button={<IconButton size="sm" icon={Trash2} label={`Remove ${name}`} />}
        title={`Remove ${name}?`}
        description="Its address and signing key are forgotten."
        action="Remove"
        success="Channel removed"
        send={() => trpcClient.notifications.remove.mutate({ id })}
      />
    </Row>
  );
}

export default function NotificationsPage(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={<AddChannel />}>
      Add channel
    </DialogButton>
  );
  return (
    <Loaded query={useQuery(trpc.notifications.list.queryOptions())}>
      {(channels) => (
        <RowsSection
          title="Channels"
          description="Each hears once of everything new in the inbox."
          actions={add}
          empty="No channels yet. Add Slack or a webhook to hear when a person is needed."
        >
          {channels.map((channel) => (
            <ChannelRow key={channel.id} channel={channel} />
          ))}
        </RowsSection>
      )}
    </Loaded>
  );
}
