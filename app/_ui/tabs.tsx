import Link from "next/link";
import { usePathname } from "next/navigation";
import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

const LIST = "flex shrink-0 gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]";
const TAB =
  "flex h-9 shrink-0 items-center gap-1.5 border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-fg data-[state=active]:border-fg data-[state=active]:text-fg";

interface ChoiceProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  options: { value: string; label: ReactNode }[];
  className?: string;
}

/** Tabs that are pages. */
export function NavTabs({
  label,
  links,
  className,
}: {
  label: string;
  /** `current` marks a tab whose own pages lie deeper. */
  links: { href: string; label: ReactNode; current?: boolean }[];
  className?: string;
}): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label={label} className={cn(LIST, className)}>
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
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next)}
      className={cn("inline-flex w-fit max-w-full shrink-0 overflow-x-auto rounded-md bg-hover p-0.5", className)}
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className="flex h-6.5 shrink-0 items-center gap-1.5 rounded px-2.5 font-medium text-muted text-xs -outline-offset-1 hover:text-fg data-[state=on]:bg-surface data-[state=on]:text-fg data-[state=on]:shadow-xs dark:data-[state=on]:bg-line-strong"
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
