import Link from "next/link";
import { usePathname } from "next/navigation";
import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

const LIST = "flex shrink-0 gap-5 overflow-x-auto px-4 shadow-[inset_0_-1px_var(--color-line)] md:px-5";
const TAB =
  "flex h-9 shrink-0 items-center gap-1.5 border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-fg data-[state=active]:border-fg data-[state=active]:text-fg";

interface ChoiceProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** The label of each value. A value whose label is false is left out. */
  options: Record<string, string | false>;
  className?: string;
}

interface NavTabsProps {
  label: string;
  /** `current` marks a tab whose own pages lie deeper. */
  links: { href: string; label: ReactNode; current?: boolean }[];
}

/** Tabs that are pages. */
export function NavTabs({ label, links }: NavTabsProps): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label={label} className={LIST}>
      {links.map((link) => (
        <Link
          key={link.href}
          href={link.href}
          prefetch={false}
          className={TAB}
          {...((link.current || link.href === path) && { "aria-current": "page", "data-state": "active" })}
        >
          {link.label}
        </Link>
      ))}
    </nav>
  );
}

/** One choice among a few, such as a filter or a view. */
export function Segmented({ label, value, onChange, options, className }: ChoiceProps): ReactNode {
  const choices = Object.entries(options).filter(([, text]) => text);
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next)}
      className={cn("inline-flex w-fit max-w-full shrink-0 overflow-x-auto rounded-md bg-hover p-0.5", className)}
    >
      {choices.map(([option, text]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="flex h-6.5 shrink-0 items-center gap-1.5 rounded px-2.5 font-medium caption -outline-offset-1 hover:text-fg data-[state=on]:bg-surface data-[state=on]:text-fg data-[state=on]:shadow-xs dark:data-[state=on]:bg-line-strong"
        >
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
