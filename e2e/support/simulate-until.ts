import { changePolicy } from "@/server/core/run/shipping/acts";
import type { Run } from "@/server/core/run/state";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { Simulation } from "./simulate-run";

/** A simulated run of the issues `a` and `b`, stopped where `until` first holds, and then given these settings. */
export function simulateUntil(until: (run: Run) => unknown, settings: object = {}): Simulation {
  const issues = ["a", "b"].map((key) => ({ key, dependsOn: [], claims: [key] }));
  const simulation = new Simulation(
    { issues, parallel: 2, waitForAccepted: false, trouble: 0, random: () => 0 },
    () => {},
  );
  while (!until(simulation.run)) simulation.step();
  const policy = projectSettingsSchema.parse(settings);
  simulation.apply(changePolicy(simulation.run, { policy, by: { id: "pat", name: "Pat" } }));
  return simulation;
}
