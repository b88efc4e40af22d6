import { notifyManager, useMutation } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { refetchAll } from "@/app/_lib/trpc";
import { isSame } from "@/server/core/edit/plain-values";
import { Card, Section } from "./card";
import { CloseContext, Dialog } from "./dialog";
import { type Fields, Form } from "./form";

interface EditFormProps<Saved> {
  /** What the server has, as far as the page knows. */
  saved: Saved;
  /** Passes `edit` on to the server, which then saves only what differs from `shown`. */
  send: (fields: Fields, edit: { shown: Saved; overwrite?: string }) => Promise<unknown>;
  submit?: string;
  /** The toast. */
  success?: string;
  /** For a form that closes once it has saved. */
  onDone?: () => void;
  actions?: ReactNode;
  className?: string;
  /** The fields, filled in from `shown` and from nothing newer. */
  children: ReactNode | ((shown: Saved) => ReactNode);
}

/**
 * A form that edits what is stored. It follows `saved` until the person touches it, and from then on keeps both what it
 * showed and what they typed, until the server has accepted it.
 */
function EditForm<Saved>(props: EditFormProps<Saved>): ReactNode {
  const { saved, send, submit = "Save", success = "Saved", onDone, children, ...form } = props;
  const [{ shown, key }, show] = useState({ shown: saved, key: 0 });
  const [stage, setStage] = useState<"untouched" | "touched" | "saved">("untouched");
  if (stage === "saved" || (stage === "untouched" && !isSame(saved, shown))) {
    show({ shown: saved, key: key + 1 });
    setStage("untouched");
  }
  const touch = (): void => setStage("touched");
  const mutation = useMutation({
    meta: { success, inlineError: true },
    async mutationFn(fields: Fields) {
      touch();
      await send(fields, { shown, overwrite: fields.overwrite });
      if (onDone) return onDone();
      // The form starts again from what is stored now, with other people's changes, once that has reached the page.
      await refetchAll();
      await new Promise<void>((resolve) => notifyManager.schedule(resolve));
      setStage("saved");
    },
  });
  return (
    <Form {...form} submit={submit} mutation={mutation} onSubmit={mutation.mutate}>
      <fieldset
        key={key}
        disabled={mutation.isPending && !onDone}
        className="contents"
        onFocus={touch}
        onChange={touch}
      >
        {typeof children === "function" ? children(shown) : children}
      </fieldset>
    </Form>
  );
}

type TitledFormProps<Saved> = Omit<EditFormProps<Saved>, "onDone"> & { title: string; description?: string };

/** An `EditForm` as a section of a page. */
export function EditSection<Saved>({ title, description, ...form }: TitledFormProps<Saved>): ReactNode {
  return (
    <Section title={title} description={description}>
      <Card className="p-4">
        <EditForm {...form} />
      </Card>
    </Section>
  );
}

/** An `EditForm` in a dialog, which closes once it has saved. */
export function EditDialog<Saved>(props: TitledFormProps<Saved> & { wide?: boolean }): ReactNode {
  const { title, description, wide, ...form } = props;
  return (
    <Dialog title={title} description={description} wide={wide}>
      <EditForm {...form} onDone={use(CloseContext)} />
    </Dialog>
  );
}
