import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { PaletteCommand } from "@/app/_lib/use-commands";
import { Button } from "@/app/_ui/button";
import { Dialog } from "@/app/_ui/dialog";
import { type Fields, Form } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";

interface ActFormProps {
  submit: string;
  /** The toast. */
  success?: string;
  send: (fields: Fields) => Promise<unknown>;
  onDone?: () => void;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A form that keeps what was typed until the server has accepted it. */
export function ActForm({ send, success, onDone, ...form }: ActFormProps): ReactNode {
  const mutation = useMutation({
    mutationFn: send,
    meta: { inlineError: true, success },
    onSuccess(_result, fields) {
      fields.reset();
      onDone?.();
    },
  });
  return <Form {...form} mutation={mutation} onSubmit={mutation.mutate} />;
}

export function submitOnModEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}

/** The field named `text`. */
export function TextField({
  label,
  placeholder,
  optional,
}: {
  label: string;
  placeholder?: string;
  optional?: boolean;
}): ReactNode {
  return (
    <Field label={label}>
      <Textarea name="text" required={!optional} placeholder={placeholder} onKeyDown={submitOnModEnter} />
    </Field>
  );
}

export interface Question extends Pick<ActFormProps, "submit" | "success" | "send"> {
  title: string;
  description?: ReactNode;
  fields?: ReactNode;
  wide?: boolean;
}

export interface Acts {
  /** Render this. */
  dialog: ReactNode;
  /** The question is fixed when it is asked, so a person agrees to what they saw, whatever changes behind it. */
  ask: (question: Question) => void;
  act: (success: string, send: () => Promise<unknown>) => void;
}

export function useActs(): Acts {
  const [question, ask] = useState<Question | null>(null);
  const { mutate } = useMutation({
    mutationFn: async ({ success, send }: { success: string; send: () => Promise<unknown> }) =>
      send().then(() => toast.success(success)),
  });
  const close = (): void => ask(null);
  const dialog = question && (
    <Dialog title={question.title} description={question.description} wide={question.wide} onClose={close}>
      <ActForm
        submit={question.submit}
        success={question.success}
        send={question.send}
        onDone={close}
        actions={<Button onClick={close}>Go back</Button>}
      >
        {question.fields}
      </ActForm>
    </Dialog>
  );
  return { dialog, ask, act: (success, send) => mutate({ success, send }) };
}

export type Action = PaletteCommand & { primary?: boolean; danger?: boolean };

export function ActionButtons({ actions, size }: { actions: (Action | false)[]; size?: "sm" }): ReactNode {
  return actions.map(
    (action) =>
      action && (
        <Button
          key={action.label}
          size={size}
          icon={action.icon}
          variant={action.primary ? "primary" : action.danger ? "danger" : "secondary"}
          onClick={action.run}
        >
          {action.label}
        </Button>
      ),
  );
}
