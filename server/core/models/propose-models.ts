import type { ModelEndpoint } from "./endpoint";
import { type ListedModel, priceListRates } from "./listed-model";
import { parseModelId } from "./model-id";
import { contextWindow } from "./price";

/** Whole model ids, in the shape of the model settings. */
export interface Proposal {
  default: string;
  /** The roles that are better served by another model than the default. */
  roles: Record<string, string>;
  stronger: string | null;
}

/** Dollars per million tokens of output. A dearer model is the default only where there is no other. */
export const DEFAULT_PRICE_CEILING = 16;
/** What the stronger model costs, in multiples of the default's price. */
const STRONGER_PRICES = { from: 1.25, to: 6 };
const LIGHT_SHARE_OF_PRICE = 1 / 3;
/** They read little and write less. */
const LIGHT_ROLES = ["triager", "scribe"];
/** An older model that costs as much is seldom as strong. */
const GENERATION_MS = 270 * 24 * 60 * 60_000;

interface Candidate extends ListedModel {
  id: string;
  /** Of output. It is 0 where the model is free or its price is unknown. */
  dollars: number;
  /** Whether a budget in dollars can count it, with no price from a person. */
  isMetered: boolean;
  /** An agent reads its conversation again at every turn, so most of its input comes from the cache. */
  hasCachePrice: boolean;
  window: number;
}

function toCandidate(model: ListedModel, id: string, baseUrl?: string): Candidate {
  const metered = priceListRates(id, baseUrl);
  const { inputPerMillion = 0, outputPerMillion = 0, cacheReadPerMillion = Infinity } = model.price ?? metered ?? {};
  return {
    ...model,
    id,
    dollars: outputPerMillion,
    isMetered: metered !== undefined,
    hasCachePrice: cacheReadPerMillion < inputPerMillion,
    window: model.facts.window ?? contextWindow(id, baseUrl) ?? Infinity,
  };
}

type Wish = (candidate: Candidate) => boolean;

/** Keeps the candidates that meet each wish in turn. A wish that none of them meets is dropped. */
function prefer(candidates: Candidate[], ...wishes: Wish[]): Candidate[] {
  return wishes.reduce((kept, wish) => (kept.some(wish) ? kept.filter(wish) : kept), candidates);
}

const FIT_FOR_WORK: Wish[] = [
  ({ stage }) => stage !== "deprecated",
  ({ window }) => window >= 32_000,
  ({ dollars }) => dollars > 0,
  ({ stage }) => stage !== "preview",
  ({ facts }) => facts.callsTools === true,
  ({ window }) => window >= 100_000,
  ({ hasCachePrice }) => hasCachePrice,
  ({ isMetered }) => isMetered,
  // Such an alias moves to another model, at another price, without notice.
  ({ name }) => !name.endsWith("-latest"),
];

/** Where a list has no dates, the numbers in its names are all that tells a later version. */
function byVersion(a: Candidate, b: Candidate): number {
  return (b.basedOn ?? b.name).localeCompare(a.basedOn ?? a.name, "en", { numeric: true });
}

function bestFirst(a: Candidate, b: Candidate): number {
  return (
    (b.strength ?? 0) - (a.strength ?? 0) ||
    (b.releasedOn ?? "").localeCompare(a.releasedOn ?? "") ||
    (a.releasedOn ? b.dollars - a.dollars || a.name.length - b.name.length : 0) ||
    byVersion(a, b) ||
    a.name.localeCompare(b.name, "en")
  );
}

function majorVersion({ name, basedOn = name }: Candidate): number {
  return Number(/\d+/.exec(basedOn)?.[0] ?? 0);
}

function isCurrentBeside(model: Candidate, other: Candidate): boolean {
  if (!model.releasedOn || !other.releasedOn) return majorVersion(model) >= majorVersion(other);
  return Date.parse(other.releasedOn) - Date.parse(model.releasedOn) <= GENERATION_MS;
}

/** Without scores, a high price counts for nothing in a model of an earlier generation. */
function mayBeStronger(model: Candidate, other: Candidate): boolean {
  if (model.strength !== undefined && other.strength !== undefined) return model.strength > other.strength;
  return (model.releasedOn ?? "") > (other.releasedOn ?? "") || majorVersion(model) >= majorVersion(other);
}

/** The best of those that are recent and cost at least half as much as the dearest: price is a sign of strength. */
function bestOfTopTier(candidates: Candidate[]): Candidate | undefined {
  const newest = Math.max(...candidates.map(({ releasedOn }) => Date.parse(releasedOn ?? "") || 0));
  const recent = prefer(candidates, ({ releasedOn }) => newest - Date.parse(releasedOn ?? "") <= GENERATION_MS);
  const dearest = Math.max(...recent.map(({ dollars }) => dollars));
  return recent.filter(({ dollars }) => dollars >= dearest / 2).sort(bestFirst)[0];
}

/** Null where no model of the list can do an agent's work. Only the connection of `access.id` counts, not its name. */
export function proposeModels(access: Pick<ModelEndpoint, "id" | "baseUrl">, models: ListedModel[]): Proposal | null {
  const { connection } = parseModelId(access.id);
  const able = models
    .filter(({ stage, facts }) => stage !== "retired" && facts.callsTools !== false)
    .map((model) => toCandidate(model, `${connection}:${model.name}`, access.baseUrl));
  const ceiling = Math.max(DEFAULT_PRICE_CEILING, Math.min(...able.map(({ dollars }) => dollars)));
  const affordable = able.filter(({ dollars }) => dollars <= ceiling);
  const main = bestOfTopTier(prefer(affordable, ...FIT_FOR_WORK));
  if (!main) return null;

  // Another model is worth a role only if it is as fit for the work. One maker's prices say most about each other.
  const peers = able.filter(
    (model) =>
      model.dollars > 0 &&
      model.facts.maker === main.facts.maker &&
      FIT_FOR_WORK.every((wish) => wish(model) || !wish(main)) &&
      isCurrentBeside(model, main),
  );
  const [stronger] = peers
    .filter(({ dollars }) => dollars >= main.dollars * STRONGER_PRICES.from)
    .filter(({ dollars }) => dollars <= main.dollars * STRONGER_PRICES.to)
    .filter((model) => mayBeStronger(model, main))
    .sort(bestFirst);
  const [light] = peers.filter(({ dollars }) => dollars <= main.dollars * LIGHT_SHARE_OF_PRICE).sort(bestFirst);
  return {
    default: main.id,
    roles: {
      ...(stronger && { planner: stronger.id }),
      ...(light && Object.fromEntries(LIGHT_ROLES.map((role) => [role, light.id]))),
    },
    stronger: stronger?.id ?? null,
  };
}
