import { type Harness, harnessProblem } from "@/server/core/agents/harness";
import { MillwrightError } from "@/server/core/errors";
import { DEFAULT_EFFORTS, type Effort } from "@/server/core/models/effort";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import type { ListModels } from "@/server/core/models/listed-model";
import { chooseModel, type ModelRequest } from "./choose-model";
import { chooseHarness } from "./harness-settings";
import { modelFromEnv, readModelSettings } from "./model-settings";
import { serverLimits } from "./server-limits";

interface Executor {
  model: ModelEndpoint & ReturnType<typeof serverLimits> & { effort?: Effort; mayWait: boolean };
  /** Without one, the built-in loop. */
  harness?: Harness;
}

interface ExecutorRequest extends ModelRequest {
  /** Ignores the role's harness. It is for second opinions, and for agents that assist the job's own. */
  builtIn?: boolean;
  /** The agent's own, which wins over its role's. */
  effort?: Effort;
}

/** Their conversations go on after gates have run, or after a person has answered. */
const WAITING_ROLES = ["coder", "planner", "builder"];

/** Where people's own agents do the work, a key in the environment may be theirs, and nobody has been told of a pick. */
async function isBesideAttended({ builtIn }: ExecutorRequest): Promise<boolean> {
  return Boolean(builtIn) && !modelFromEnv() && (await chooseHarness("default")).kind === "attended";
}

function refuseToPick(role: string): ListModels {
  const message = `This ${role} is never attended, so it needs a model. Choose one in Settings → Models, or with MILLWRIGHT_MODEL.`;
  return () => Promise.reject(new MillwrightError("invalid", message));
}

/** Who does a role's work: a model in a harness or, with null, a person's attended agent. */
export async function chooseExecutor(options: ExecutorRequest): Promise<Executor | null> {
  const harness = options.builtIn ? ({ kind: "built-in" } as const) : await chooseHarness(options.role);
  if (harness.kind === "attended") return null;
  const list = options.list && (await isBesideAttended(options)) ? refuseToPick(options.role) : options.list;
  const [access, { efforts }] = await Promise.all([chooseModel({ ...options, list }), readModelSettings()]);
  const effort = options.effort ?? efforts[options.role] ?? DEFAULT_EFFORTS[options.role];
  const model = { ...access, ...serverLimits(access.id), effort, mayWait: WAITING_ROLES.includes(options.role) };
  if (harness.kind === "built-in") return { model };
  const problem = harnessProblem(harness, model.id, model.baseUrl);
  if (!problem) return { model, harness };
  // The stronger model may be another vendor's, and an issue in trouble should not stop for that.
  if (options.stronger) return { model };
  throw new MillwrightError("invalid", `The ${options.role} cannot start. ${problem}`);
}
