export function issueHref(runId: string, key: string): string {
  return `/runs/${runId}/issues/${encodeURIComponent(key)}`;
}

export function validationHref(runId: string, number: number): string {
  return `/api/runs/${runId}/validations/${number}`;
}
