import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { TONES } from "./badge";

const COLOURS = [TONES.accent, TONES.success, TONES.warning, TONES.violet];

/** Decoration: show the name beside it. */
export function Avatar({ name, className }: { name: string; className?: string }): ReactNode {
  const initials = name.split(/\s+/, 2).map(([first]) => first);
  const colour = COLOURS[[...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % COLOURS.length];
  return (
    <span
      aria-hidden
      className={cn(
        "grid size-6 shrink-0 place-items-center rounded-full font-semibold text-[10px] uppercase",
        colour,
        className,
      )}
    >
      {initials}
    </span>
  );
}
