import { countOf } from "@/server/core/gates/reports/test-names";

export interface BundleSearch {
  holding: { project: string; commit: string; runIds: string[] }[];
  /** A sentence for each part that could not be searched. */
  problems: string[];
}

export interface Purged {
  places: number;
  tables: Record<string, number>;
  /** The names of the instance's own stored secrets that hold it. */
  inUse: string[];
  bundles: BundleSearch;
}

/** What was done, then what is left for the person to do. */
export function describePurge({ places, tables, inUse, bundles }: Purged): { done: string; left: string[] } {
  const counts = Object.entries(tables).map(([table, count]) => `${table} ${count}`);
  const removed =
    places > 0 ? `Removed it from ${countOf(places, "place")} (${counts.join(", ")})` : "Found it nowhere in the log";
  return {
    done: `${removed}. It is redacted from now on.`,
    left: [
      ...bundles.holding.map(
        ({ project, commit, runIds }) =>
          `The commit ${commit} of ${project} holds it${runIds.map((id) => `, in run ${id}`).join("")}. Code is never altered.`,
      ),
      ...bundles.problems,
      ...inUse.map((name) => `It is still stored, encrypted, as "${name}". Replace that in Settings.`),
      "Revoke it: backups, and whatever went to a model or a forge, still hold it.",
    ],
  };
}
