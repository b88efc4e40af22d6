"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail, UserPlus, X } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { IconButton } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { Dialog, DialogButton } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Row, Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { AccessFields, readAccess } from "./access-fields";
import { AccessSummary, PersonRow } from "./person-row";

function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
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

export default function TeamPage(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={UserPlus} dialog={(close) => <InviteDialog onClose={close} />}>
      Invite
    </DialogButton>
  );
  const revoke = useMutation(trpc.team.revokeInvitation.mutationOptions({ meta: { success: "Invitation revoked" } }));
  return (
    <Loaded query={useQuery(trpc.team.list.queryOptions())}>
      {({ people, invitations }) => (
        <>
          <Section title="People" description="Who can sign in, what they may do, and where." actions={add}>
            <Rows>
              {people.map((person) => (
                <PersonRow key={person.id} person={person} />
              ))}
            </Rows>
          </Section>
          <Section title="Invitations" description="Inviting someone again replaces their link.">
            <Rows empty="No invitations are waiting.">
              {invitations.map((invitation) => (
                <Row
                  key={invitation.id}
                  lead={<Mail className="mx-1.5 text-muted" />}
                  title={invitation.email}
                  detail={
                    <>
                      Expires <Time at={invitation.expiresAt} />
                    </>
                  }
                >
                  <AccessSummary access={invitation} />
                  <IconButton
                    size="sm"
                    icon={X}
                    label={`Revoke the invitation of ${invitation.email}`}
                    onClick={() => revoke.mutate({ id: invitation.id })}
                  />
                </Row>
              ))}
            </Rows>
          </Section>
        </>
      )}
    </Loaded>
  );
}
