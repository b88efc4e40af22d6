import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { CopyField } from "@/app/_ui/copy-field";
import { Dialog } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { AccessFields, readAccess } from "./access-fields";

export function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const invite = useMutation(trpc.team.invite.mutationOptions({ meta: { inlineError: true } }));
  const description = invite.data
    ? `Send this link to ${invite.variables.email}. It works once, for 7 days.`
    : "You get a link to pass on. No e-mail is sent.";
  return (
    <Dialog title="Invite someone" description={description} onClose={onClose}>
      {invite.data ? (
        <CopyField label="Invitation link" value={location.origin + invite.data.path} autoFocus />
      ) : (
        <Form
          mutation={invite}
          submit="Create link"
          onSubmit={(fields) => invite.mutate({ email: fields.text("email"), ...readAccess(fields) })}
        >
          <Field label="E-mail">
            <Input name="email" type="email" autoComplete="off" placeholder="ada@example.com" required />
          </Field>
          <AccessFields initial={{ role: "member", allProjects: true, projectIds: [] }} />
        </Form>
      )}
    </Dialog>
  );
}
