import { say, sayOfProject } from "../library/output";
import type { Client } from "../runs/client";

type ReportOptions = { run?: string; repo?: string; from?: string; to?: string; days?: number };

export function report({ run: runId, repo, ...period }: ReportOptions): Promise<void> {
  const read = async ({ reports }: Client, projectId?: string): Promise<string> => {
    const query = runId === undefined ? reports.period.query({ ...period, projectId }) : reports.run.query({ runId });
    return (await query).markdown.trimEnd();
  };
  return repo === undefined ? say(read) : sayOfProject({ repo }, read);
}
