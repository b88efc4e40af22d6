import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { errorText } from "@/app/_lib/trpc";
import { TONES } from "./badge";

const ICONS = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface CalloutProps {
  tone?: keyof typeof ICONS;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Callout({ tone = "neutral", action, className, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={cn("flex items-start gap-2 rounded-md px-3 py-2", TONES[tone], className)}
    >
      <Icon className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 flex-1 whitespace-pre-line">{children}</div>
      {action}
    </div>
  );
}

export function ErrorCallout({
  error,
  className,
}: {
  error: { message: string } | null;
  className?: string;
}): ReactNode {
  return (
    error && (
      <Callout tone="danger" className={className}>
        {errorText(error)}
      </Callout>
    )
  );
}
