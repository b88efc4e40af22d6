import type { LucideIcon } from "lucide-react";
import Link from "next/link";
import { Children, isValidElement, type ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { Section, type SectionProps } from "./card";
import { Loaded, type Query } from "./states";

/** With no rows it shows `empty`, which is a sentence or an `EmptyState`. */
export function Rows({ empty, children }: { empty?: ReactNode; children?: ReactNode }): ReactNode {
  if (Children.toArray(children).length > 0)
    return <ul className="min-w-0 divide-y overflow-hidden rounded-lg border">{children}</ul>;
  if (isValidElement(empty)) return empty;
  return <p className="rounded-lg border border-dashed px-4 py-5 text-center text-muted">{empty}</p>;
}

export function RowsSection({ empty, children, ...section }: SectionProps & { empty?: string }): ReactNode {
  return (
    <Section {...section}>
      <Rows empty={empty}>{children}</Rows>
    </Section>
  );
}

interface RowProps {
  icon?: LucideIcon;
  /** Shown at the start, for a row that has no icon. */
  lead?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  /** Makes the whole row a link, which `j` and `k` reach. */
  href?: string;
  /** Shown at the end. */
  children?: ReactNode;
  /** Shown below the rest, at the full width. */
  footer?: ReactNode;
}

export function Row({ icon: Icon, lead, title, detail, href, children, footer }: RowProps): ReactNode {
  return (
    <li
      className={cn(
        "relative flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-2.5",
        href && "hover:bg-subtle",
      )}
    >
      {Icon ? <Icon className="text-muted" /> : lead}
      <div className="min-w-0 flex-1 basis-40">
        <div className="truncate font-medium">
          {href ? (
            <Link
              href={href}
              prefetch={false}
              data-row
              className="outline-none after:absolute after:inset-0 after:rounded-lg focus-visible:after:inset-ring-2 focus-visible:after:inset-ring-accent"
            >
              {title}
            </Link>
          ) : (
            title
          )}
        </div>
        {detail && <div className="wrap-anywhere line-clamp-2 caption">{detail}</div>}
      </div>
      {children && <div className="flex shrink-0 items-center gap-2 [&_:is(a,button,select)]:relative">{children}</div>}
      {footer && <div className="basis-full">{footer}</div>}
    </li>
  );
}

interface LoadedRowsProps<Item> {
  query: Query<Item[]>;
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A row for each item that a query finds. */
export function LoadedRows<Item>({ query, empty, children }: LoadedRowsProps<Item>): ReactNode {
  return <Loaded query={query}>{(items) => <Rows empty={empty}>{items.map(children)}</Rows>}</Loaded>;
}
