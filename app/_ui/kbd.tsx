import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

/** Shows keys as `useHotkeys` names them. */
export function Kbd({ keys, className }: { keys: string; className?: string }): ReactNode {
  const mod = /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
  return (
    <span aria-hidden className={cn("flex gap-0.5 pointer-coarse:hidden", className)}>
      {keys.split(/[ +]/).map((key) => (
        <kbd
          key={key}
          className="grid h-4.5 min-w-4.5 place-items-center rounded border bg-surface px-1 font-sans text-[11px] text-muted capitalize leading-none"
        >
          {key === "mod" ? mod : key}
        </kbd>
      ))}
    </span>
  );
}
