const DAY_MS = 86_400_000;

export interface Period {
  /** Midnight, UTC. */
  since: Date;
  /** Each day from then to today, as YYYY-MM-DD. */
  days: string[];
  projectIds: string[] | null;
}

export function lastDays({ count, projectIds }: { count: number; projectIds: string[] | null }): Period {
  const first = (Math.floor(Date.now() / DAY_MS) - count + 1) * DAY_MS;
  const days = Array.from({ length: count }, (_, index) => new Date(first + index * DAY_MS).toISOString().slice(0, 10));
  return { since: new Date(first), days, projectIds };
}
