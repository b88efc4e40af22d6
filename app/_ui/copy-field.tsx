import { Copy } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { Input, Textarea } from "./inputs";

interface CopyFieldProps {
  label: string;
  value: string;
  autoFocus?: boolean;
}

function copyFrom(field: HTMLInputElement | HTMLTextAreaElement | null): void {
  field?.select();
  // navigator.clipboard is missing on plain HTTP, which is common on a team's own network.
  if (document.execCommand("copy")) toast.success("Copied");
}

/** A link, token or command to take elsewhere. */
export function CopyField({ label, value, autoFocus }: CopyFieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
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
      <Button icon={Copy} onClick={() => copyFrom(input.current)}>
        Copy
      </Button>
    </div>
  );
}

export function CopyLines({ label, value }: CopyFieldProps): ReactNode {
  const area = useRef<HTMLTextAreaElement>(null);
  return (
    <div className="flex min-w-0 items-start gap-2">
      <Textarea
        ref={area}
        readOnly
        mono
        aria-label={label}
        value={value}
        rows={Math.min(value.split("\n").length, 12)}
        className="field-sizing-content min-h-8 resize-none bg-subtle"
      />
      <Button icon={Copy} onClick={() => copyFrom(area.current)}>
        Copy
      </Button>
    </div>
  );
}
