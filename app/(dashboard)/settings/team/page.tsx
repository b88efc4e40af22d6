"use client";

import { useQuery } from "@tanstack/react-query";
import { Mail, UserPlus, X } from "lucide-react";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { IconButton } from "@/app/_ui/button";
import { CopyField } from "@/app/_ui/copy-field";
import { DialogButton, type DialogProps, FormDialog } from "@/app/_ui/dialog";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { AccessFields, readAccess } from "./access-fields";
import { AccessSummary, PersonRow } from "./person-row";

async function invite(fields: Fields): Promise<Partial<DialogProps>> {
  const email = fields.text("email");
  const { path } = await trpcClient.team.invite.mutate({ email, ...readAccess(fields) });
  const children = <CopyField label="Invitation link" value={location.origin + path} autoFocus />;
  return { description: `Send this link to ${email}. It works once, for 7 days.`, children };
}

function InviteDialog(): ReactNode {
  return (
    <FormDialog
      title="Invite someone"
      description="You get a link to pass on. No e-mail is sent."
      submit="Create link"
      send={invite}
    >
      <Field label="E-mail">
        <Input name="email" type="email" autoComplete="off" placeholder="ada@example.com" required />
      </Field>
      <AccessFields initial={{ role: "member", allProjects: true, projectIds: [] }} />
    </FormDialog>
  );
}

export default function TeamPage(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={UserPlus} dialog={<InviteDialog />}>
      Invite
    </DialogButton>
  );
  const revoke = (id: string): void => act(trpcClient.team.revokeInvitation.mutate({ id }), "Invitation revoked");
  return (
    <Loaded query={useQuery(trpc.team.list.queryOptions())}>
      {({ people, invitations }) => (
        <>
          <RowsSection title="People" description="Who can sign in, what they may do, and where." actions={add}>
            {people.map((person) => (
              <PersonRow key={person.id} person={person} />
            ))}
          </RowsSection>
          <RowsSection
            title="Invitations"
            description="Inviting someone again replaces their link."
            empty="No invitations are waiting."
          >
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
                  onClick={() => revoke(invitation.id)}
                />
              </Row>
            ))}
          </RowsSection>
        </>
      )}
    </Loaded>
  );
}
