import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Button } from "@/app/_ui/button";
import { useQuestion } from "./acts";
import { Code } from "./text";

export const HOST_RISK = "Set-up in this project's sandboxes may then reach it, and could send it the project's code.";

interface Refusal {
  runId: string;
  /** The blocked issue to try again. Without one, each is. */
  issue?: string | null;
}

export function RefusedHost({ className, ...refusal }: Refusal & { host: string; className: string }): ReactNode {
  const { host, issue } = refusal;
  const [dialog, ask] = useQuestion();
  const again = issue ? `${issue} is tried again.` : "This run tries again what has failed, and its blocked issues.";
  const question = {
    title: `Allow ${host}?`,
    description: `${HOST_RISK} ${again}`,
    submit: "Allow",
    success: "Allowed",
    send: () => trpcClient.runs.allowHost.mutate(refusal),
  };
  return (
    <li className={cn("flex min-h-11 items-center gap-2.5 py-1.5", className)}>
      <Globe className="text-warning" />
      <span className="min-w-0 flex-1">
        A sandbox was refused access to <Code>{host}</Code>
      </span>
      {useCan("manage-projects") ? (
        <Button size="sm" onClick={() => ask(question)}>
          Allow this host
        </Button>
      ) : (
        <span className="caption">An admin can allow it</span>
      )}
      {dialog}
    </li>
  );
}

export function RefusedHosts({ hosts = [], ...refusal }: Refusal & { hosts?: string[] }): ReactNode {
  if (hosts.length === 0) return null;
  return (
    <ul aria-label="Refused hosts" className="divide-y rounded-lg border">
      {hosts.map((host) => (
        <RefusedHost key={host} host={host} className="px-3" {...refusal} />
      ))}
    </ul>
  );
}
