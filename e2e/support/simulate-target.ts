import type { RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import {
  upstreamCommits,
  upstreamDeleted,
  upstreamRenamed,
  upstreamRewritten,
} from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";

/** The default branch of a simulated run, and what its owners do to it. A commit is the set of changes that it holds. */
export class SimulatedTarget {
  name = "main";
  tip = "base";
  /** The changes that its owners took out of its history. */
  readonly removed = new Set<string>();
  private wasDeleted = false;

  constructor(private readonly contents: Map<string, Set<string>>) {
    contents.set(this.tip, new Set(["first", "second"]));
  }

  changesIn(commit: string): string[] {
    return [...must(this.contents.get(commit), "commit")];
  }

  holds(commit: string, earlier: string): boolean {
    return this.changesIn(earlier).every((change) => this.contents.get(commit)?.has(change));
  }

  /** A revert is a push like any other. */
  change(act: "push" | "amend" | "rewind" | "rename" | "delete"): void {
    const id = `t${this.contents.size}`;
    const changes = this.changesIn(this.tip);
    if (act === "rename" || act === "delete") this.name = `branch-${id}`;
    if (act === "delete") this.wasDeleted = true;
    if (act === "amend" || act === "rewind") for (const change of changes.splice(-1)) this.removed.add(change);
    if (act === "push" || act === "amend") changes.push(`change-${id}`);
    this.contents.set(id, new Set(changes));
    this.tip = id;
  }

  /** What a worker records that looks before it acts. */
  look(run: Run): RunEvent[] {
    const isRenamed = run.survey?.defaultBranch !== this.name;
    if (isRenamed && this.wasDeleted && run.successor !== this.name) return upstreamDeleted(run, this.name);
    this.wasDeleted = false;
    const isRewritten = upstreamCommits(run).some((known) => !this.holds(this.tip, known));
    return [
      ...(isRenamed ? [upstreamRenamed(run, this.name)] : []),
      ...(isRewritten ? [upstreamRewritten(run, this.tip)] : []),
    ];
  }

  /** The changes of the run's work once `upstream` is merged in, or the work is carried over to it. */
  join({ workToCarry }: Run, onto: string, upstream: string): Set<string> {
    const old = workToCarry ? this.changesIn(workToCarry.base) : [];
    const own = this.changesIn(workToCarry?.head ?? onto).filter((change) => !old.includes(change));
    return new Set([...this.changesIn(upstream), ...own]);
  }
}
