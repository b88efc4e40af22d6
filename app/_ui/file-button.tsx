import { type ComponentProps, type ReactNode, useRef } from "react";
import { Button, type ButtonProps } from "./button";

type FileButtonProps = ButtonProps & { onFile: (file: File, ...more: File[]) => void; input: ComponentProps<"input"> };

/** A button that opens the browser's file picker. `input` goes to the hidden field behind it. */
export function FileButton({ onFile, input, ...props }: FileButtonProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...props} onClick={() => picker.current?.click()} />
      <input
        {...input}
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          const [first, ...more] = target.files ?? [];
          if (first) onFile(first, ...more);
          // The field is emptied so that the same file can be chosen again.
          target.value = "";
        }}
      />
    </>
  );
}
