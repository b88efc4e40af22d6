export function validationHref(runId: string, number: number): string {
  return `/api/runs/${runId}/validations/${number}`;
}
