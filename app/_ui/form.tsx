import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { errorText, overwriteOf } from "@/app/_lib/trpc";
import { Button } from "./button";
import { Callout } from "./callout";

export interface Fields {
  /** A named field's text, or "" if there is none. */
  text: (name: string) => string;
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

function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  return {
    text: (name) => String(data.get(name) ?? ""),
    number: (name) => (data.get(name) ? Number(data.get(name)) : undefined),
    all: (name) => data.getAll(name).map(String),
    list: (name) => String(data.get(name) ?? "").match(/[^\s,;]+/g) ?? [],
    reset: () => form.reset(),
  };
}

/** A long refusal can push the buttons below the edge of a dialog. */
function bringIntoView(button: HTMLElement | null): void {
  button?.scrollIntoView({ block: "nearest" });
}

export function Form({
  onSubmit,
  mutation: { error, isPending },
  submit,
  actions,
  className,
  children,
}: FormProps): ReactNode {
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
        onSubmit(fieldsOf(event.currentTarget));
      }}
    >
      {children}
      {error && (
        <Callout tone="danger" className="col-span-full">
          {errorText(error)}
        </Callout>
      )}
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
