import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Inputs, trpc } from "@/app/_lib/trpc";
import { CopyField } from "@/app/_ui/copy-field";
import { Dialog } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { ProjectSelect } from "@/app/_ui/project-select";
import { Segmented } from "@/app/_ui/tabs";

type NewChannelKind = Inputs["notifications"]["add"]["kind"];

const HINTS = {
  slack: "The address of a Slack incoming webhook. Stored encrypted.",
  webhook: "Gets a signed JSON POST. Stored encrypted.",
};

export function AddChannel({ onClose }: { onClose: () => void }): ReactNode {
  const [kind, setKind] = useState<NewChannelKind>("slack");
  const add = useMutation(
    trpc.notifications.add.mutationOptions({
      meta: { success: "Channel added", inlineError: true },
      onSuccess: ({ signingKey }) => signingKey ?? onClose(),
    }),
  );
  if (add.data?.signingKey) {
    return (
      <Dialog
        title="Signing key"
        description="Your receiver checks each request with it. It will not be shown again."
        onClose={onClose}
      >
        <CopyField label="Signing key" value={add.data.signingKey} autoFocus />
      </Dialog>
    );
  }
  return (
    <Dialog title="Add a channel" onClose={onClose}>
      <Form
        mutation={add}
        submit="Add"
        onSubmit={({ text }) =>
          add.mutate({ kind, name: text("name"), url: text("url"), projectId: text("projectId") || undefined })
        }
      >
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
      </Form>
    </Dialog>
  );
}
