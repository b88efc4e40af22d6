import { instanceUrl } from "@/server/platform/auth/instance-url";

/** A run's page, if this worker knows where the dashboard is. */
export function runUrl(runId: string): string | undefined {
  const dashboard = instanceUrl("");
  return dashboard ? `${dashboard}/runs/${runId}` : undefined;
}
