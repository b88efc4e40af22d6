import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { overwriteOf } from "@/app/_lib/trpc";
import { Button } from "./button";
import { ErrorCallout } from "./callout";

export interface Fields {
  /** A named field's text, or "" if there is none. */
  text: (name: string) => string;
  /** The text without surrounding spaces, or undefined if that leaves nothing. */
  optional: (name: string) => string | undefined;
  /** Whether a switch or checkbox is on. */
  checked: (name: string) => boolean;
  /** The lines that are not empty. */
  lines: (name: string) => string[];
  /** Undefined if the field is empty. */
  number: (name: string) => number | undefined;
  all: (name: string) => string[];
  /** What was typed between commas or spaces. */
  list: (name: string) => string[];
  reset: () => void;
  /** Set when the person has read what someone else changed, and chosen to save over it. */
  overwrite?: string;
}

interface FormProps {
  onSubmit: (fields: Fields) => void;
  /** Its error shows in the form, so give it `meta.inlineError`. */
  mutation: { error: { message: string } | null; isPending: boolean };
  /** The label of the button that submits. */
  submit?: string;
  /** Other buttons. */
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const text = (name: string): string => String(data.get(name) ?? "");
  return {
    text,
    optional: (name) => text(name).trim() || undefined,
    checked: (name) => text(name) === "on",
    lines: (name) => linesOf(text(name)),
    number: (name) => (data.get(name) ? Number(data.get(name)) : undefined),
    all: (name) => data.getAll(name).map(String),
    list: (name) => text(name).match(/[^\s,;]+/g) ?? [],
    reset: () => form.reset(),
  };
}

/** A long refusal can push the buttons below the edge of a dialog. */
export function bringIntoView(button: HTMLElement | null): void {
  button?.scrollIntoView({ block: "nearest" });
}

export function Form({ onSubmit, mutation, submit, actions, className, children }: FormProps): ReactNode {
  const { error, isPending } = mutation;
  const overwrite = overwriteOf(error);
  return (
    <form
      // Were it sent before scripts have loaded, a GET would put a password in the address.
      method="post"
      className={cn("grid gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes events up through portals, so a dialog's form would also submit the form around it.
        event.stopPropagation();
        // A shortcut submits the form even while its button is disabled.
        if (!isPending) onSubmit(fieldsOf(event.currentTarget));
      }}
    >
      {children}
      <ErrorCallout error={error} className="col-span-full" />
      <div className="col-span-full flex flex-wrap items-center justify-end gap-2 empty:hidden">
        {actions}
        {overwrite && (
          <Button
            ref={bringIntoView}
            variant="danger"
            className="scroll-mb-5"
            onClick={({ currentTarget: { form } }) =>
              form?.reportValidity() && onSubmit({ ...fieldsOf(form), overwrite })
            }
          >
            Overwrite their change
          </Button>
        )}
        {submit && (
          <Button type="submit" variant="primary" loading={isPending}>
            {submit}
          </Button>
        )}
      </div>
    </form>
  );
}

export interface ActFormProps extends Omit<FormProps, "onSubmit" | "mutation"> {
  submit: string;
  /** The toast. */
  success?: string;
  send: (fields: Fields) => Promise<unknown>;
  onDone?: () => void;
  /** Leaves the fields as they are after a success, instead of resetting them. */
  keepsText?: boolean;
}

/** A form that sends its fields, shows a refusal in place, and keeps what was typed until the server accepts it. */
export function ActForm({ send, success, onDone, keepsText, ...form }: ActFormProps): ReactNode {
  const mutation = useMutation({
    mutationFn: send,
    meta: { inlineError: true, success },
    // The fields may hold a secret, so the cache must not keep them.
    gcTime: 0,
    onSuccess(_result, fields) {
      if (!keepsText) fields.reset();
      onDone?.();
    },
  });
  return <Form {...form} mutation={mutation} onSubmit={mutation.mutate} />;
}
