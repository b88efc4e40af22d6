import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { PaletteCommand } from "@/app/_lib/use-commands";
import { Button } from "@/app/_ui/button";
import { Dialog } from "@/app/_ui/dialog";
import { ActForm, type ActFormProps } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";

export function submitOnModEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}

interface TextFieldProps {
  label: string;
  placeholder?: string;
  optional?: boolean;
}

/** The field named `text`. */
export function TextField({ label, placeholder, optional }: TextFieldProps): ReactNode {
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
