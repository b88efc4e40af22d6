/** An issue's page in the dashboard. */
export function issuePath(runId: string, key: string): string {
  return `/runs/${runId}/issues/${encodeURIComponent(key)}`;
}
