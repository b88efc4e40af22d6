import { type Harness, harnessProblem } from "@/server/core/agents/harness";
import { MillwrightError } from "@/server/core/errors";
import { chooseModel } from "./choose-model";
import { chooseHarness } from "./harness-settings";
import { serverLimits } from "./server-limits";

interface Executor {
  model: Awaited<ReturnType<typeof chooseModel>> & ReturnType<typeof serverLimits>;
  /** Without one, the built-in loop. */
  harness?: Harness;
}

/** Who plays a role: a model in a harness or, with null, a person's attended agent. */
export async function chooseExecutor(
  options: Parameters<typeof chooseModel>[0] & {
    /** For a second opinion, or an agent beside the job's own, whoever plays the role otherwise. */
    builtIn?: boolean;
  },
): Promise<Executor | null> {
  const harness = options.builtIn ? ({ kind: "built-in" } as const) : await chooseHarness(options.role);
  if (harness.kind === "attended") return null;
  const access = await chooseModel(options);
  const model = { ...access, ...serverLimits(access.id) };
  if (harness.kind === "built-in") return { model };
  const problem = harnessProblem(harness, model.id);
  if (!problem) return { model, harness };
  // The stronger model may be another vendor's, and an issue in trouble should not stop for that.
  if (options.stronger) return { model };
  throw new MillwrightError("invalid", `The ${options.role} cannot start. ${problem}`);
}
