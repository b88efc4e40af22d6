import { KeyRound, LogOut, ShieldCheck, UserCheck, UserX } from "lucide-react";
import type { ReactNode } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { act, type Outputs, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Avatar } from "@/app/_ui/avatar";
import { Badge } from "@/app/_ui/badge";
import { CopyField } from "@/app/_ui/copy-field";
import { Confirm, Dialog, useDialog } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import { Menu } from "@/app/_ui/menu";
import { Row } from "@/app/_ui/rows";
import { can, visibleProjects } from "@/server/core/team/permissions";
import type { Access } from "@/server/team/schemas";
import { AccessFields, readAccess } from "./access-fields";

type Person = Outputs["team"]["list"]["people"][number];

const ENDINGS = {
  "signed-out": {
    action: "Sign out everywhere",
    description: "Their logins and API tokens end at once. They can sign in again.",
  },
  deactivated: {
    action: "Deactivate",
    description: "Their logins and API tokens end at once, and they cannot sign in. What they did stays on the record.",
  },
};

export function AccessSummary({ access }: { access: Access }): ReactNode {
  const projects = visibleProjects(access);
  return (
    <>
      <span className="caption max-sm:hidden">{projects ? plural(projects.length, "project") : "All projects"}</span>
      <span className="flex justify-end sm:w-22">
        <Badge tone={can(access.role, "manage-team") ? "violet" : "neutral"}>{sentence(access.role)}</Badge>
      </span>
    </>
  );
}

function AccessDialog({ person }: { person: Person }): ReactNode {
  return (
    <EditDialog
      title={`Access for ${person.name}`}
      description="A change holds at once."
      saved={person}
      success="Access saved"
      send={(fields, edit) =>
        trpcClient.team.update.mutate({
          id: person.id,
          change: { kind: "access", access: readAccess(fields) },
          ...edit,
        })
      }
    >
      {(shown) => <AccessFields initial={shown} />}
    </EditDialog>
  );
}

export function PersonRow({ person }: { person: Person }): ReactNode {
  const { id, name, email } = person;
  const [dialog, open] = useDialog();
  const update = (kind: keyof typeof ENDINGS | "reactivated"): Promise<unknown> =>
    trpcClient.team.update.mutate({ id, change: { kind } });
  const end = (kind: keyof typeof ENDINGS): void =>
    open(
      <Confirm
        title={`${ENDINGS[kind].action}: ${name}?`}
        {...ENDINGS[kind]}
        success="Done"
        send={() => update(kind)}
      />,
    );
  async function makeResetLink(): Promise<void> {
    const { path } = await trpcClient.team.resetLink.mutate({ email });
    open(
      <Dialog title="Reset link" description={`Send this to ${name}. It works once, for 24 hours.`}>
        <CopyField label="Reset link" value={location.origin + path} />
      </Dialog>,
    );
  }
  const manageable = useCan("manage-owners") || person.role !== "owner";
  const items = person.disabledAt
    ? [{ label: "Reactivate", icon: UserCheck, run: () => act(update("reactivated"), "Done") }]
    : [
        { label: "Change access", icon: ShieldCheck, run: () => open(<AccessDialog person={person} />) },
        { label: "Make a reset link", icon: KeyRound, run: () => act(makeResetLink()) },
        { label: "Sign out everywhere", icon: LogOut, run: () => end("signed-out") },
        { label: "Deactivate", icon: UserX, danger: true, run: () => end("deactivated") },
      ];
  return (
    <Row lead={<Avatar name={name} className="size-7" />} title={name} detail={email}>
      {person.disabledAt ? <Badge tone="warning">Deactivated</Badge> : <AccessSummary access={person} />}
      {manageable ? <Menu label={`Manage ${name}`} items={items} /> : <span className="w-7" />}
      {dialog}
    </Row>
  );
}
