import { countOf } from "@/server/core/gates/reports/test-names";
import { BULK, BULKS, type Bulk } from "@/server/core/storage/retention";
import { say, table } from "../library/output";

export function retention({ apply, ...given }: Partial<Record<Bulk, string>> & { apply?: boolean }): Promise<void> {
  const change = Object.entries(given).map(([kind, days]) => [kind, /^\d/.test(days) ? Number(days) : null]);
  return say(async ({ storage }) => {
    if (change.length > 0) await storage.saveRetention.mutate(Object.fromEntries(change));
    const removed = apply ? await storage.applyRetention.mutate() : null;
    const kept = await storage.retention.query();
    return table(
      BULKS.map((kind) => [
        BULK[kind].name,
        kept[kind] === null ? "kept for ever" : `kept for ${countOf(kept[kind], "day")}`,
        removed ? `${removed[kind]} removed` : "",
      ]),
    );
  });
}
