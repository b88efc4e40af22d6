import { resumeRun } from "@/server/core/run/acts";
import { event, type RunEvent } from "@/server/core/run/events";
import { evolve, newRun } from "@/server/core/run/evolve";
import { must } from "@/server/core/run/lookup";
import { reconcile } from "@/server/core/run/reconcile";
import type { Run } from "@/server/core/run/state";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { by, SimulatedPeople, unlessRefused } from "./simulate-people";
import { SimulatedTarget } from "./simulate-target";
import { SimulatedWorkers } from "./simulate-workers";

interface World {
  issues: { key: string; dependsOn: string[]; claims: string[] }[];
  parallel: number;
  waitForAccepted: boolean;
  /** From 0 to 1: how often things go wrong. */
  trouble: number;
  random(): number;
  /** The number of events after which nothing goes wrong. */
  calmAfter?: number;
  /** Nobody changes the default branch. */
  isTargetStill?: boolean;
  Workers?: typeof SimulatedWorkers;
}

/** The state machine with workers and people who act at random. */
export class Simulation {
  run: Run;
  readonly log: (RunEvent & { at: number })[] = [];
  readonly contents = new Map<string, Set<string>>();
  readonly target = new SimulatedTarget(this.contents);
  readonly green = new Set<string>();
  readonly workers: SimulatedWorkers;
  private readonly people = new SimulatedPeople(this);

  constructor(
    readonly world: World,
    readonly observe: (before: Run, happened: RunEvent) => void,
  ) {
    this.workers = new (world.Workers ?? SimulatedWorkers)(this);
    const policy = projectSettingsSchema.parse({ waitForAccepted: world.waitForAccepted });
    const filed = {
      id: "r",
      projectId: "p",
      title: "t",
      brief: "b",
      branch: "millwright/t",
      policy,
      autoSign: true,
      by,
    };
    this.run = newRun(structuredClone(filed), 0);
    this.apply([event("run.filed", filed)]);
  }

  apply(events: RunEvent[], finished: string | null = null): void {
    const at = this.log.length;
    const decided = events.map((each) => ({ ...each, at }));
    const next = reconcile(evolve(this.run, decided), at, finished);
    for (const each of [...decided, ...next.events.map((follows) => ({ ...follows, at }))]) {
      this.observe(this.run, each);
      this.run = evolve(this.run, [each]);
      this.log.push(each);
    }
  }

  /** One piece of open work reports or, with none, a person answers something. False once the run has ended. */
  step(): boolean {
    const { run } = this;
    const open = Object.entries(run.work);
    if (run.ended) return false;
    if (!this.world.isTargetStill && this.chance(0.04))
      this.target.change(
        must(this.pick(["push", "push", "push", "amend", "rewind", "rename", "delete"] as const), "act"),
      );
    if (run.paused || run.halt) this.apply(resumeRun(run, { by }));
    // A forge is read, or work is checked out, whatever else is going on.
    else if (run.integration && this.chance(0.05)) this.apply(this.target.look(run));
    else if (run.signed && this.chance(0.02)) this.apply(unlessRefused(() => this.people.changeTheJob()));
    else if (open.length === 0)
      this.apply(this.people.answer(must(this.pick(Object.values(run.inbox)), "need, and no work")));
    else if (this.chance(0.05) && run.status !== "merging") this.apply(this.people.interfere());
    else {
      const [key, { task }] = must(this.pick(open), "work");
      this.apply(this.workers.perform(task, key), key);
    }
    return true;
  }

  chance(weight: number): boolean {
    // Trouble dies down, as a run that meets nothing else need not end.
    return this.world.random() < weight * this.world.trouble && this.log.length < (this.world.calmAfter ?? 3_000);
  }

  pick<T>(from: T[]): T | undefined {
    return from[Math.floor(this.world.random() * from.length)];
  }
}
