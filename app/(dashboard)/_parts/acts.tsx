import { Paperclip } from "lucide-react";
import { type KeyboardEvent, type ReactNode, use } from "react";
import type { Action } from "@/app/_lib/use-commands";
import { Button } from "@/app/_ui/button";
import { CloseContext, Dialog, type DialogProps, GoBack, useDialog } from "@/app/_ui/dialog";
import { FileButton } from "@/app/_ui/file-button";
import { ActForm, type ActFormProps } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";
import { type AttachTo, useAttach } from "./use-attach";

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

/** A `TextField` for words that may come with images and files. */
export function CommentField({ label, placeholder, optional, ...to }: TextFieldProps & AttachTo): ReactNode {
  const { field, attach, isUploading } = useAttach(to);
  return (
    <div className="grid gap-1">
      <Field label={label}>
        <Textarea
          {...field}
          className="field-sizing-content max-h-[40dvh] min-h-18"
          name="text"
          required={!optional}
          placeholder={placeholder}
          onKeyDown={submitOnModEnter}
        />
      </Field>
      <FileButton
        variant="ghost"
        size="sm"
        icon={Paperclip}
        loading={isUploading}
        input={{ multiple: true }}
        onFile={(...files) => attach(files)}
        className="justify-self-start font-normal text-muted"
      >
        Paste, drop or pick files
      </FileButton>
    </div>
  );
}

export interface Question extends DialogProps, Pick<ActFormProps, "submit" | "success" | "send"> {
  fields?: ReactNode;
}

export type Ask = (question: Question) => void;

function QuestionDialog({ title, description, wide, fields, ...form }: Question): ReactNode {
  return (
    <Dialog title={title} description={description} wide={wide}>
      <ActForm {...form} onDone={use(CloseContext)} actions={<GoBack />}>
        {fields}
      </ActForm>
    </Dialog>
  );
}

/** The open question, which the caller must render, and the function that asks one. */
export function useQuestion(): [dialog: ReactNode, ask: Ask] {
  const [dialog, open] = useDialog();
  return [dialog, (question) => open(<QuestionDialog {...question} />)];
}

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
