import { useMutation } from "@tanstack/react-query";
import { KeyRound, LogOut, ShieldCheck, UserCheck, UserX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Avatar } from "@/app/_ui/avatar";
import { Badge } from "@/app/_ui/badge";
import { CopyField } from "@/app/_ui/copy-field";
import { Confirm, Dialog } from "@/app/_ui/dialog";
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
      <span className="text-muted text-xs max-sm:hidden">
        {projects ? plural(projects.length, "project") : "All projects"}
      </span>
      <span className="flex justify-end sm:w-22">
        <Badge tone={can(access.role, "manage-team") ? "violet" : "neutral"}>{sentence(access.role)}</Badge>
      </span>
    </>
  );
}

function AccessDialog({ person, onClose }: { person: Person; onClose: () => void }): ReactNode {
  return (
    <EditDialog
      title={`Access for ${person.name}`}
      description="A change holds at once."
      onClose={onClose}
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
  const [open, setOpen] = useState<"access" | keyof typeof ENDINGS | null>(null);
  const close = (): void => setOpen(null);
  const update = useMutation(trpc.team.update.mutationOptions({ meta: { success: "Done" } }));
  const reset = useMutation(trpc.team.resetLink.mutationOptions());
  const manageable = useCan("manage-owners") || person.role !== "owner";
  const items = person.disabledAt
    ? [{ label: "Reactivate", icon: UserCheck, run: () => update.mutate({ id, change: { kind: "reactivated" } }) }]
    : [
        { label: "Change access", icon: ShieldCheck, run: () => setOpen("access") },
        { label: "Make a reset link", icon: KeyRound, run: () => reset.mutate({ email }) },
        { label: "Sign out everywhere", icon: LogOut, run: () => setOpen("signed-out") },
        { label: "Deactivate", icon: UserX, danger: true, run: () => setOpen("deactivated") },
      ];
  return (
    <Row lead={<Avatar name={name} className="size-7" />} title={name} detail={email}>
      {person.disabledAt ? <Badge tone="warning">Deactivated</Badge> : <AccessSummary access={person} />}
      {manageable ? <Menu label={`Manage ${name}`} items={items} /> : <span className="w-7" />}
      {open === "access" && <AccessDialog person={person} onClose={close} />}
      {open && open !== "access" && (
        <Confirm
          title={`${ENDINGS[open].action}: ${name}?`}
          {...ENDINGS[open]}
          onConfirm={() => update.mutate({ id, change: { kind: open } })}
          onClose={close}
        />
      )}
      {reset.data && (
        <Dialog
          title="Reset link"
          description={`Send this to ${name}. It works once, for 24 hours.`}
          onClose={reset.reset}
        >
          <CopyField label="Reset link" value={location.origin + reset.data.path} />
        </Dialog>
      )}
    </Row>
  );
}
