import { say, sayOfProject } from "../library/output";
import type { Client } from "../runs/client";

export function report(options: {
  run?: string;
  repo?: string;
  from?: string;
  to?: string;
  days?: number;
}): Promise<void> {
  const { run: runId, repo, ...period } = options;
  const read = async ({ reports }: Client, projectId?: string): Promise<string> => {
    const query = runId === undefined ? reports.period.query({ ...period, projectId }) : reports.run.query({ runId });
    return (await query).markdown.trimEnd();
  };
  return repo === undefined ? say(read) : sayOfProject({ repo }, read);
}
