import { Ellipsis } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import type { Action } from "@/app/_lib/use-commands";
import { Button } from "./button";

export const MENU_ITEM =
  "flex h-8 cursor-pointer select-none items-center gap-2.5 rounded-md px-2 outline-none [&_svg]:opacity-70";

interface MenuProps {
  label?: string;
  trigger?: ReactElement;
  items: (Action | false)[];
}

/** Without a `trigger`, a button with three dots, named by `label`. */
export function Menu({ label, trigger, items }: MenuProps): ReactNode {
  const shown = items.filter((item) => item !== false);
  if (shown.length === 0) return null;
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {trigger ?? <Button variant="ghost" size="sm" icon={Ellipsis} aria-label={label} className="w-7 px-0" />}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 max-h-(--radix-popper-available-height) min-w-48 animate-pop overflow-y-auto rounded-lg border bg-raised p-1 shadow-pop outline-none"
        >
          {shown.map(({ label: text, icon: Icon, danger, run }) => (
            <Radix.Item
              key={text}
              onSelect={run}
              className={cn(MENU_ITEM, "data-highlighted:bg-hover", danger && "text-danger")}
            >
              {Icon && <Icon />}
              {text}
            </Radix.Item>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
