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
  /** Leaves the fields as they are after a success, instead of resetting them. */
  keepsText?: boolean;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A form that keeps what was typed until the server has accepted it. */
export function ActForm({ send, success, onDone, keepsText, ...form }: ActFormProps): ReactNode {
  const mutation = useMutation({
    mutationFn: send,
    meta: { inlineError: true, success },
    onSuccess(_result, fields) {
      if (!keepsText) fields.reset();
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
  /** The open question, which the caller must render. */
  dialog: ReactNode;
  /** The question is fixed when it is asked, so a person agrees to what they saw, whatever changes behind it. */
  ask: (question: Question) => void;
  act: (success: string, send: () => Promise<unknown>) => void;
}

function QuestionDialog({ question, onClose }: { question: Question; onClose: () => void }): ReactNode {
  const { title, description, wide, fields, ...form } = question;
  return (
    <Dialog title={title} description={description} wide={wide} onClose={onClose}>
      <ActForm {...form} onDone={onClose} actions={<Button onClick={onClose}>Go back</Button>}>
        {fields}
      </ActForm>
    </Dialog>
  );
}

export function useActs(): Acts {
  const [question, ask] = useState<Question | null>(null);
  const { mutate } = useMutation({
    mutationFn: async ({ success, send }: { success: string; send: () => Promise<unknown> }) =>
      send().then(() => toast.success(success)),
  });
  const dialog = question && <QuestionDialog question={question} onClose={() => ask(null)} />;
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
