import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

/** A document with a side column, which on a phone follows it. */
export function Columns({ sidebar, children }: { sidebar: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div
      className={cn(
        "mx-auto grid w-full max-w-7xl shrink-0 grid-cols-1 items-start gap-x-10 gap-y-8 px-4 py-6 md:px-8",
        sidebar && "xl:grid-cols-[minmax(0,1fr)_19rem]",
      )}
    >
      <div className="grid grid-cols-1 gap-7">{children}</div>
      {sidebar && <div className="grid grid-cols-1 gap-7">{sidebar}</div>}
    </div>
  );
}
