import { Copy } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { Input } from "./inputs";

interface CopyFieldProps {
  label: string;
  value: string;
  autoFocus?: boolean;
}

/** A link, token or command to take elsewhere. */
export function CopyField({ label, value, autoFocus }: CopyFieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const copy = (): void => {
    input.current?.select();
    // navigator.clipboard is missing on plain HTTP, which is common on a team's own network.
    if (document.execCommand("copy")) toast.success("Copied");
  };
  return (
    <div className="flex min-w-0 gap-2">
      <Input
        ref={input}
        readOnly
        autoFocus={autoFocus}
        aria-label={label}
        value={value}
        onFocus={(event) => event.target.select()}
        className="bg-subtle font-mono text-xs"
      />
      <Button icon={Copy} onClick={copy}>
        Copy
      </Button>
    </div>
  );
}
