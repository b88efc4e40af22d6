import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { act, trpcClient } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { IconButton } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { CloseContext, ConfirmButton, DialogButton } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Row, RowsSection } from "@/app/_ui/rows";
import type { Edit } from "@/server/core/edit/edit-schemas";
import type { Environment } from "@/server/core/settings/environment";
import { useProject } from "../use-project";

interface ListingProps {
  part: keyof Environment;
  title: string;
  description: string;
  /** The label of the button, and the title of its dialog. */
  add: string;
  items: { id: string; detail?: string; warning?: string | null; action?: ReactNode }[];
  save: (fields: Fields, edit: Edit<Environment>) => Promise<unknown>;
  /** The dialog's fields. */
  children: ReactNode;
}

/** One part of the environment, with its ways to add and to remove. */
export function Listing({ part, title, description, add, items, save, children }: ListingProps): ReactNode {
  const { id: projectId, settings } = useProject();
  const form = (send: ListingProps["save"]): ReactNode => (
    <EditDialog title={add} saved={settings.environment} send={send}>
      {children}
    </EditDialog>
  );
  // A failure's mend links here, with the form's values in the address.
  const isLinked = useUrlState("add")[0] === part;
  const saveAndCheck: ListingProps["save"] = async (fields, edit) => {
    await save(fields, edit);
    act(trpcClient.checks.start.mutate({ projectId }));
  };
  const button = (
    <>
      <DialogButton icon={Plus} aria-label={add} dialog={form(save)}>
        Add
      </DialogButton>
      {isLinked && (
        <CloseContext value={() => history.replaceState(null, "", location.pathname)}>
          {form(saveAndCheck)}
        </CloseContext>
      )}
    </>
  );
  return (
    <RowsSection title={title} description={description} actions={button} empty="None yet.">
      {items.map(({ id, detail, warning, action }) => (
        <Row
          key={id}
          title={<span className="font-mono text-xs">{id}</span>}
          detail={detail}
          footer={warning && <Callout tone="warning">{warning}</Callout>}
        >
          {action}
          <ConfirmButton
            button={<IconButton icon={Trash2} label={`Remove ${id}`} />}
            title={`Remove ${id}?`}
            description="Work that starts from now on goes without it, also in runs under way."
            action="Remove"
            success="Removed"
            send={() => trpcClient.environments.remove.mutate({ projectId, part, id })}
          />
        </Row>
      ))}
    </RowsSection>
  );
}
