import { type ReactNode, useState } from "react";
import { type Inputs, trpcClient } from "@/app/_lib/trpc";
import { CopyField } from "@/app/_ui/copy-field";
import { type DialogProps, FormDialog } from "@/app/_ui/dialog";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { ProjectSelect } from "@/app/_ui/project-select";
import { Segmented } from "@/app/_ui/tabs";

type NewChannelKind = Inputs["notifications"]["add"]["kind"];

const HINTS = {
  slack: "The address of a Slack incoming webhook. Stored encrypted.",
  webhook: "Gets a signed JSON POST. Stored encrypted.",
};

export function AddChannel(): ReactNode {
  const [kind, setKind] = useState<NewChannelKind>("slack");
  async function add({ text, optional }: Fields): Promise<DialogProps | undefined> {
    const channel = { kind, name: text("name"), url: text("url"), projectId: optional("projectId") };
    const { signingKey } = await trpcClient.notifications.add.mutate(channel);
    if (!signingKey) return;
    return {
      title: "Signing key",
      description: "Your receiver checks each request with it. It will not be shown again.",
      children: <CopyField label="Signing key" value={signingKey} autoFocus />,
    };
  }
  return (
    <FormDialog title="Add a channel" submit="Add" success="Channel added" send={add}>
      <Segmented
        label="Kind"
        value={kind}
        onChange={(value) => setKind(value as NewChannelKind)}
        options={{ slack: "Slack", webhook: "Webhook" }}
      />
      <Field label="Name">
        <Input name="name" placeholder="#engineering" autoComplete="off" required />
      </Field>
      <Field label="Address" hint={HINTS[kind]}>
        <Input name="url" type="url" autoComplete="off" required />
      </Field>
      <Field label="Project">
        <ProjectSelect name="projectId" />
      </Field>
    </FormDialog>
  );
}
