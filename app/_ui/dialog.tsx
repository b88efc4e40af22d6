import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { cloneElement, type ReactElement, type ReactNode, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { Button, type ButtonProps } from "./button";

export const OVERLAY = "fixed inset-0 z-40 bg-black/30 dark:bg-black/60";
export const PANEL =
  "fixed top-[10dvh] left-1/2 z-40 max-h-[80dvh] w-[calc(100vw-1.5rem)] -translate-x-1/2 animate-pop overflow-y-auto rounded-xl border bg-raised shadow-pop outline-none";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered, so that what is typed in it never outlives it. */
export function Dialog({ title, description, onClose, wide, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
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
            onClick={onClose}
            className="absolute top-4 right-4 w-7 px-0"
          />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogButtonProps extends ButtonProps {
  dialog: (close: () => void) => ReactNode;
}

/** A button and the dialog that it opens. */
export function DialogButton({ dialog, ...button }: DialogButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

interface ConfirmProps extends Omit<DialogProps, "children" | "wide"> {
  /** The verb on the button. */
  action: string;
  onConfirm: () => void;
}

/** Asks before something is removed or ended. */
export function Confirm({ action, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const confirm = (): void => {
    onConfirm();
    dialog.onClose();
  };
  return (
    <Dialog {...dialog}>
      <div className="flex justify-end gap-2">
        <Button onClick={dialog.onClose}>Go back</Button>
        <Button variant="danger" onClick={confirm}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}

type ConfirmButtonProps = Omit<ConfirmProps, "onClose"> & { button: ReactElement<ButtonProps> };

/** Shows `button`, and asks for a confirmation when it is pressed. */
export function ConfirmButton({ button, ...confirm }: ConfirmButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      {cloneElement(button, { onClick: () => setAsking(true) })}
      {asking && <Confirm {...confirm} onClose={() => setAsking(false)} />}
    </>
  );
}
