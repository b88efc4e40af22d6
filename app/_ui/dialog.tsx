import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { cloneElement, createContext, type ReactElement, type ReactNode, use, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { act } from "@/app/_lib/trpc";
import { Button, type ButtonProps } from "./button";
import { ActForm, type ActFormProps, type Fields } from "./form";

export const OVERLAY = "fixed inset-0 z-40 bg-black/30 dark:bg-black/60";
export const PANEL =
  "fixed top-[10dvh] left-1/2 z-40 max-h-[80dvh] w-[calc(100vw-1.5rem)] -translate-x-1/2 animate-pop overflow-y-auto rounded-xl border bg-raised shadow-pop outline-none";

/** Closes the dialog below it. */
export const CloseContext = createContext((): void => {});

export type OpenDialog = (dialog: ReactNode) => void;

/**
 * The open dialog, which the caller must render, and the function that opens one. A dialog keeps the props that it was
 * opened with, so a person agrees to what they saw, whatever changes behind it.
 */
export function useDialog(): [dialog: ReactNode, open: OpenDialog] {
  const [dialog, open] = useState<ReactNode>();
  const closable = <CloseContext value={() => open(null)}>{dialog}</CloseContext>;
  return [closable, open];
}

export interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** Open for as long as it is rendered, so that what is typed in it never outlives it. */
export function Dialog({ title, description, wide, children }: DialogProps): ReactNode {
  const close = use(CloseContext);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={close}>
      <Radix.Portal>
        <Radix.Overlay className={OVERLAY} />
        <Radix.Content
          onCloseAutoFocus={() => opener?.focus()}
          className={cn(PANEL, "p-5", wide ? "max-w-3xl" : "max-w-md")}
        >
          <Radix.Title className="wrap-anywhere pr-8 font-semibold text-base">{title}</Radix.Title>
          <Radix.Description className="mt-1 text-muted empty:hidden">{description}</Radix.Description>
          <div className="mt-4">{children}</div>
          <Button
            variant="ghost"
            size="sm"
            icon={X}
            aria-label="Close"
            onClick={close}
            className="absolute top-4 right-4 w-7 px-0"
          />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A button and the dialog that it opens, which follows changes of its props. */
export function DialogButton({ dialog, ...button }: ButtonProps & { dialog: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && <CloseContext value={() => setOpen(false)}>{dialog}</CloseContext>}
    </>
  );
}

export function GoBack(): ReactNode {
  return <Button onClick={use(CloseContext)}>Go back</Button>;
}

interface ConfirmProps extends DialogProps {
  /** The verb on the button. */
  action: string;
  /** The toast. */
  success: string;
  send: () => Promise<unknown>;
}

/** Asks before something is removed or ended. */
export function Confirm({ action, success, send, ...dialog }: ConfirmProps): ReactNode {
  const close = use(CloseContext);
  const confirm = (): void => {
    act(send(), success);
    close();
  };
  return (
    <Dialog {...dialog}>
      <div className="flex justify-end gap-2">
        <GoBack />
        <Button variant="danger" onClick={confirm}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}

/** Shows `button`, and asks for a confirmation when it is pressed. */
export function ConfirmButton({ button, ...confirm }: ConfirmProps & { button: ReactElement<ButtonProps> }): ReactNode {
  const [dialog, open] = useDialog();
  return (
    <>
      {cloneElement(button, { onClick: () => open(<Confirm {...confirm} />) })}
      {dialog}
    </>
  );
}

interface FormDialogProps extends DialogProps, Pick<ActFormProps, "submit" | "success"> {
  /** What it returns takes the form's place, such as a token that is shown once. With nothing, the dialog closes. */
  send: (fields: Fields) => Promise<Partial<DialogProps> | undefined>;
}

export function FormDialog({ submit, success, send, ...dialog }: FormDialogProps): ReactNode {
  const close = use(CloseContext);
  const [result, setResult] = useState<Partial<DialogProps>>();
  if (result) return <Dialog title={dialog.title} {...result} />;
  const sendAndShow = (fields: Fields): Promise<void> =>
    send(fields).then((made) => (made ? setResult(made) : close()));
  return (
    <Dialog {...dialog}>
      <ActForm submit={submit} success={success} send={sendAndShow}>
        {dialog.children}
      </ActForm>
    </Dialog>
  );
}
