import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { accessProblem, apiRoot, type ModelEndpoint, providerOf } from "@/server/core/models/endpoint";
import { findListed, type ListedModel } from "@/server/core/models/listed-model";
import { makerOf } from "@/server/core/models/maker";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDER_TABLE } from "@/server/core/models/providers";
import { type NameProblem, nameProblem } from "@/server/core/models/unknown-name";
import { listModels } from "./list-models";
import { openListSource } from "./lists/list-source";
import { loadForWindow } from "./lists/ollama-list";

const KEEP_MS = 60 * 60_000;
/** For a list that failed, and for a person's own server, which they may restart with another window. */
const KEEP_BRIEFLY_MS = 30_000;
/** How long calls wait for a list. One that comes later still fills in their facts. */
const PATIENCE_MS = 5_000;
/** The first call would wait for the same load. */
const LOAD_MS = 2 * 60_000;

interface Listing {
  /** Null where there is no list, or it failed. */
  models: Promise<ListedModel[] | null>;
  /** The same, but null once calls have waited long enough. */
  inTime: Promise<ListedModel[] | null>;
  /** By the names of the models that were loaded to find them. */
  windows: Map<string, Promise<number | undefined>>;
}

interface Known {
  facts: ModelFacts;
  /** What the list gave last. A fact that differs from it was learned from a refusal. */
  listed: ModelFacts;
}

const listings = new LRUCache<string, Listing>({ max: 100, ttl: KEEP_MS });
const known = new LRUCache<string, Known>({ max: 500, ttl: KEEP_MS });

function listingOf(access: ModelEndpoint, { afresh = false } = {}): Listing {
  // Another credential may be shown other models.
  const account = JSON.stringify([parseModelId(access.id).connection, apiRoot(access), access.apiKey, access.cloud]);
  const key = createHash("sha256").update(account).digest("hex");
  const kept = !afresh && listings.get(key);
  if (kept) return kept;
  const isOwnServer = PROVIDER_TABLE[providerOf(access)].credential === "optional key";
  const keepBriefly = (): unknown => listings.set(key, listing, { ttl: KEEP_BRIEFLY_MS });
  const models = (accessProblem(access) ? Promise.resolve(null) : listModels(access)).then(
    (found) => {
      if (isOwnServer) keepBriefly();
      return found;
    },
    () => {
      keepBriefly();
      return null;
    },
  );
  const inTime = Promise.race([models, sleep(PATIENCE_MS, null, { ref: false })]);
  const listing: Listing = { models, inTime, windows: new Map() };
  listings.set(key, listing);
  return listing;
}

/** The connection's list, asked once for all the callers in this process. Null where it is missing, fails or is slow. */
function knownList(access: ModelEndpoint, options?: { afresh: boolean }): Promise<ListedModel[] | null> {
  const { models, inTime } = listingOf(access, options);
  return Promise.race([models, inTime]);
}

async function listedFacts(access: ModelEndpoint, { models, windows }: Listing): Promise<ModelFacts | null> {
  const { name } = parseModelId(access.id);
  const list = await models;
  if (!list) return null;
  const listed = findListed(list, name);
  if (!listed?.windowIsSetOnLoad) return listed?.facts ?? null;
  const loading =
    windows.get(listed.name) ?? loadForWindow(openListSource(access, LOAD_MS), listed.name).catch(() => undefined);
  windows.set(listed.name, loading);
  return { ...listed.facts, window: (await loading) ?? listed.facts.window };
}

function fillIn(entry: Known, listed: ModelFacts): void {
  for (const [fact, value] of Object.entries(listed) as [keyof ModelFacts, unknown][]) {
    if (value === undefined || entry.facts[fact] !== entry.listed[fact]) continue;
    for (const target of [entry.facts, entry.listed]) Object.assign(target, { [fact]: value });
  }
}

/** All the calls of this process share the object, so what one of them learns from a refusal, the others know. */
export async function knownFacts(access: ModelEndpoint): Promise<ModelFacts> {
  const key = `${access.id} ${apiRoot(access)}`;
  const entry = known.get(key) ?? { facts: {}, listed: {} };
  if (!known.has(key)) {
    known.set(key, entry);
    fillIn(entry, { maker: makerOf(providerOf(access), parseModelId(access.id).name) });
  }
  const listing = listingOf(access);
  const filled = listedFacts(access, listing).then((listed) => fillIn(entry, listed ?? {}));
  if (await Promise.race([listing.models, listing.inTime])) await filled;
  return entry.facts;
}

/** A person may just have added the model, so only a fresh list can refuse it. */
export async function checkName(access: ModelEndpoint): Promise<NameProblem | null> {
  const problem = nameProblem(access, await knownList(access));
  return problem?.isSure ? nameProblem(access, await knownList(access, { afresh: true })) : problem;
}

/** For a provider that did not find a model: that it is unknown or retired, and which exist. Null where no list says so. */
export async function explainUnknownName(access: ModelEndpoint): Promise<string | null> {
  return nameProblem(access, await knownList(access, { afresh: true }))?.text ?? null;
}
