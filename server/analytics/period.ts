import { DAY_MS, dayOf } from "@/server/core/report/period";

export interface Period {
  /** Midnight, UTC. */
  since: Date;
  /** Each day from then to today, as YYYY-MM-DD. */
  days: string[];
  projectIds: string[] | null;
}

export function lastDays({ count, projectIds }: { count: number; projectIds: string[] | null }): Period {
  const first = (Math.floor(Date.now() / DAY_MS) - count + 1) * DAY_MS;
  const days = Array.from({ length: count }, (_, index) => dayOf(first + index * DAY_MS));
  return { since: new Date(first), days, projectIds };
}
