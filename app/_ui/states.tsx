import { CircleAlert, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { errorCode, errorText } from "@/app/_lib/trpc";
import { Button } from "./button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center px-4 py-12 text-center">
      <span className="mb-3 grid size-10 place-items-center rounded-xl border bg-subtle text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-semibold">{title}</p>
      {children && <div className="wrap-anywhere mt-1 text-balance text-muted">{children}</div>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

const REFUSALS: Record<string, Pick<EmptyProps, "icon" | "title">> = {
  FORBIDDEN: { icon: Lock, title: "You don't have access to this" },
  NOT_FOUND: { icon: SearchX, title: "Not found" },
};

export function ErrorState({ error, retry }: { error: { message: string }; retry: () => void }): ReactNode {
  const look = REFUSALS[errorCode(error) ?? ""] ?? {
    icon: CircleAlert,
    title: "This could not be loaded",
    action: <Button onClick={retry}>Try again</Button>,
  };
  return (
    <div role="alert">
      <EmptyState {...look}>{errorText(error)}</EmptyState>
    </div>
  );
}

function LoadingState(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="grid animate-pulse gap-5 p-4">
      {["w-2/5", "w-3/5", "w-1/3"].map((width) => (
        <div key={width} className="grid gap-2">
          <div className={`h-3 rounded bg-hover ${width}`} />
          <div className="h-2.5 w-4/5 rounded bg-hover/60" />
        </div>
      ))}
    </div>
  );
}

export interface Query<Data> {
  data: Data | undefined;
  error: { message: string } | null;
  refetch: () => unknown;
}

interface LoadedProps<Result extends Query<unknown>> {
  query: Result;
  /** Shown in place of a list that has no items. */
  empty?: ReactNode;
  children?: ReactNode | ((data: Exclude<Result["data"], undefined>) => ReactNode);
}

/** A query's data, or its loading or error state. Data stays on screen through an outage, but not a refusal. */
export function Loaded<Result extends Query<unknown>>({ query, empty, children }: LoadedProps<Result>): ReactNode {
  const { data, error, refetch } = query;
  const refused = (errorCode(error) ?? "") in REFUSALS;
  if (error && (refused || data === undefined)) return <ErrorState error={error} retry={() => refetch()} />;
  if (empty && Array.isArray(data) && data.length === 0) return empty;
  if (data === undefined) return <LoadingState />;
  return typeof children === "function" ? children(data as Exclude<Result["data"], undefined>) : children;
}
