import { event } from "@/server/core/run/events";
import { priceKey } from "@/server/core/work/budget-alerts";
import type { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { changeRun } from "@/server/platform/log/change-run";

async function clearAlerts(where: Prisma.InboxItemWhereInput): Promise<void> {
  const items = await prisma().inboxItem.findMany({ where: { kind: { in: ["budget", "alarm"] }, ...where } });
  for (const { runId, key, subject: budget, at } of items) {
    await changeRun({
      runId,
      // Another process may have cleared it meanwhile, and the meter alerted anew.
      decide: ({ inbox }) => (budget && inbox[key]?.at === at.getTime() ? [event("budget.cleared", { budget })] : []),
    });
  }
}

/** After a change of models or prices, the calls that waited for a price look for it again. */
export function clearPriceAlerts(): Promise<void> {
  return clearAlerts({ subject: { startsWith: priceKey("") } });
}

/** A new month has a new budget, so the runs that the last one stopped go on. */
export function clearPastMonthAlerts(now = new Date()): Promise<void> {
  const monthStart = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth()));
  return clearAlerts({ subject: { startsWith: "month:" }, at: { lt: monthStart } });
}
