import { useMutation } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Button, IconButton } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Confirm, Dialog } from "@/app/_ui/dialog";
import { EditForm } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Row, Rows } from "@/app/_ui/rows";
import type { Edit } from "@/server/core/edit/edit-schemas";
import type { Environment } from "@/server/core/settings/environment";
import { type Project, useProject } from "../use-project";

interface ListingProps {
  part: keyof Environment;
  title: string;
  description: string;
  /** The label of the button, and the title of its dialog. */
  add: string;
  items: { id: string; detail?: string; action?: ReactNode }[];
  save: (fields: Fields, edit: Edit<Environment>) => Promise<unknown>;
  /** The dialog's fields. */
  children: ReactNode;
}

function AddDialog({ add, save, children, onClose }: ListingProps & { onClose: () => void }): ReactNode {
  const { environment } = (useProject().query.data as Project).settings;
  return (
    <Dialog title={add} onClose={onClose}>
      <EditForm saved={environment} send={save} onDone={onClose}>
        {() => children}
      </EditForm>
    </Dialog>
  );
}

/** One part of the environment, with its ways to add and to remove. */
export function Listing(props: ListingProps): ReactNode {
  const { part, title, description, add, items } = props;
  const { projectId } = useProject();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<string | null>(null);
  const remove = useMutation(trpc.environments.remove.mutationOptions({ meta: { success: "Removed" } }));
  const button = (
    <Button icon={Plus} aria-label={add} onClick={() => setAdding(true)}>
      Add
    </Button>
  );
  return (
    <Section title={title} description={description} actions={button}>
      <Rows empty="None yet.">
        {items.map(({ id, detail, action }) => (
          <Row key={id} title={<span className="font-mono text-xs">{id}</span>} detail={detail}>
            {action}
            <IconButton icon={Trash2} label={`Remove ${id}`} onClick={() => setRemoving(id)} />
          </Row>
        ))}
      </Rows>
      {adding && <AddDialog {...props} onClose={() => setAdding(false)} />}
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          description="Work that starts from now on goes without it, also in runs under way."
          action="Remove"
          onConfirm={() => remove.mutate({ projectId, part, id: removing })}
          onClose={() => setRemoving(null)}
        />
      )}
    </Section>
  );
}
