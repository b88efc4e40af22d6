import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { Section } from "./card";
import { Rows } from "./rows";

export interface Column<Item> {
  header: string;
  cell: (item: Item) => ReactNode;
  numeric?: boolean;
  /** Such as a width, or `max-sm:hidden`. */
  className?: string;
}

interface TableProps<Item> {
  title: string;
  description?: string;
  /** Shown above the table. */
  notices?: ReactNode;
  /** Shown in place of a table with no rows. */
  empty?: string;
  items: Item[];
  keyOf: (item: Item) => string | number;
  columns: Column<Item>[];
}

function Table<Item>({ title, empty, items, keyOf, columns }: TableProps<Item>): ReactNode {
  if (items.length === 0) return <Rows empty={empty} />;
  const style = (column: Column<Item>): string =>
    cn(
      "px-3 py-2 text-left first:pl-4 last:pr-4",
      column.numeric && "whitespace-nowrap text-right tabular-nums",
      column.className,
    );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="relative min-w-0 overflow-x-auto rounded-lg border">
      <table aria-label={title} className="w-full">
        <thead className="border-b bg-subtle caption">
          <tr>
            {columns.map((column) => (
              <th key={column.header} scope="col" className={cn(style(column), "font-medium")}>
                {column.header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map((column) => (
                <td key={column.header} className={style(column)}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function TableSection<Item>(props: TableProps<Item>): ReactNode {
  return (
    <Section title={props.title} description={props.description}>
      {props.notices}
      <Table {...props} />
    </Section>
  );
}
