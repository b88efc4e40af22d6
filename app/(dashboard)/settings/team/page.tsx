"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail, UserPlus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Button, IconButton } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Row, Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { InviteDialog } from "./invite-dialog";
import { AccessSummary, PersonRow } from "./person-row";

export default function TeamPage(): ReactNode {
  const [inviting, setInviting] = useState(false);
  const revoke = useMutation(trpc.team.revokeInvitation.mutationOptions({ meta: { success: "Invitation revoked" } }));
  return (
    <Loaded query={useQuery(trpc.team.list.queryOptions())}>
      {({ people, invitations }) => (
        <>
          <Section
            title="People"
            description="Who can sign in, what they may do, and where."
            actions={
              <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
                Invite
              </Button>
            }
          >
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
          {inviting && <InviteDialog onClose={() => setInviting(false)} />}
        </>
      )}
    </Loaded>
  );
}
