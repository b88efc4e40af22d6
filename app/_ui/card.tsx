import { type ComponentProps, type ReactNode, useId } from "react";
import { cn } from "@/app/_lib/cn";

export function Card({ className, ...props }: ComponentProps<"div">): ReactNode {
  return <div {...props} className={cn("min-w-0 rounded-lg border bg-surface", className)} />;
}

export interface SectionProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex min-w-0 flex-col gap-3">
      <div className="flex items-end justify-between gap-4">
        <div className="min-w-0">
          <h2 id={id} className="font-semibold">
            {title}
          </h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Stat({ label, value, hint }: { label: string; value: ReactNode; hint?: ReactNode }): ReactNode {
  return (
    <Card className="px-4 py-3">
      <p className="caption">{label}</p>
      <p className="mt-1 truncate font-semibold text-xl tabular-nums tracking-tight">{value}</p>
      {hint && <p className="mt-0.5 caption">{hint}</p>}
    </Card>
  );
}
