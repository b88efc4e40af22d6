import { ChevronRight } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

const WIDTHS = {
  narrow: "mx-auto max-w-3xl gap-8 px-4 py-6 md:px-8 md:py-8",
  wide: "mx-auto max-w-6xl gap-8 px-4 py-6 md:px-8",
  full: "h-full",
};

interface PageProps {
  title: string;
  /** The pages above this one. */
  crumbs?: { href: string; label: string }[];
  /** Beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  /** Fixed under the header, such as tabs or filters. */
  toolbar?: ReactNode;
  /** `full` has no padding and fills the height. */
  width?: keyof typeof WIDTHS;
  children: ReactNode;
}

export function Page({ title, crumbs = [], badge, actions, toolbar, width = "wide", children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · Millwright`}</title>
      <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-2 border-b px-4 py-2 md:px-5">
        <div className="flex min-w-0 flex-1 basis-40 items-center gap-1.5">
          {crumbs.map((crumb) => (
            <span key={crumb.href} className="flex min-w-0 shrink-3 items-center gap-1.5 text-muted max-sm:hidden">
              <Link href={crumb.href} className="max-w-56 truncate hover:text-fg">
                {crumb.label}
              </Link>
              <ChevronRight className="size-3.5" />
            </span>
          ))}
          <h1 className="mr-1 truncate font-semibold">{title}</h1>
          {badge}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {toolbar}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div data-page tabIndex={0} className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <div className={cn("flex flex-col", WIDTHS[width])}>{children}</div>
      </div>
    </>
  );
}
