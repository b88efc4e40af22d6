import { MillwrightError, messageOf } from "@/server/core/errors";
import { parseConnection } from "@/server/core/models/endpoint";
import { type ListedModel, priceListRates } from "@/server/core/models/listed-model";
import { NO_MODEL } from "@/server/core/models/pick-model";
import { contextWindow } from "@/server/core/models/price";
import type { Proposal } from "@/server/core/models/propose-models";
import { PROVIDER_TABLE } from "@/server/core/models/providers";
import type { DescribedConnection } from "@/server/models/describe-connections";
import { table } from "../library/output";
import { type Client, withClient } from "../runs/client";
import { type Format, print } from "../runs/terminal";

interface Listing {
  connection: string;
  models: ListedModel[] | null;
  proposal: Proposal | null;
  error?: string;
}

const HEADINGS = ["model", "released", "window", "output", "$ in/out", "notes"];

/** A key for a local server does not say where the server is, and its usual port is not tried unasked. */
function isInUse({ isChosen, provider, baseUrl, saved, keySource }: DescribedConnection): boolean {
  const isOnlyAKey = PROVIDER_TABLE[provider].credential === "optional key" && keySource && !baseUrl && !saved;
  return isChosen && !isOnlyAKey;
}

/** The price list fills in what the provider does not say. */
async function readListing(client: Client, connection: string, baseUrl?: string): Promise<Listing> {
  const { models, proposal } = await client.models.list.query({ connection });
  const complete = (model: ListedModel): ListedModel => {
    const id = `${connection}:${model.name}`;
    const window = model.facts.window ?? contextWindow(id, baseUrl) ?? undefined;
    return { ...model, price: model.price ?? priceListRates(id, baseUrl), facts: { ...model.facts, window } };
  };
  return { connection, models: models?.map(complete) ?? null, proposal };
}

function rowOf(connection: string, { name, releasedOn, stage, basedOn, price, facts }: ListedModel): string[] {
  const notes = [
    stage,
    basedOn && `is ${basedOn}`,
    facts.callsTools === false && "no tools",
    facts.seesImages && "images",
    facts.thinking && facts.thinking !== "none" && "thinks",
  ];
  return [
    `${connection}:${name}`,
    releasedOn ?? "-",
    ...[facts.window, facts.outputLimit].map((tokens) => tokens?.toLocaleString("en-US") ?? "-"),
    price ? `${price.inputPerMillion}/${price.outputPerMillion}` : "-",
    notes.filter(Boolean).join(", "),
  ];
}

function describe({ connection, models, proposal, error }: Listing): string {
  if (error) return error;
  if (!models) return `${connection} gives no list of its models. Name one as ${connection}:NAME.`;
  if (models.length === 0) return `${connection} lists no model that can chat.`;
  const listed = table([HEADINGS, ...models.map((model) => rowOf(connection, model))]);
  if (!proposal) return `${listed}\n\nNone of them can call tools.`;
  const uses = Object.entries({ default: proposal.default, ...proposal.roles, stronger: proposal.stronger });
  return `${listed}\n\nProposed:\n${table(uses.flatMap(([use, id]) => (id ? [["", use, id]] : [])))}`;
}

export async function models(given: string | undefined, format: Format): Promise<void> {
  const named = given === undefined ? null : parseConnection(given).connection;
  const listings = await withClient({ worker: "answers" }, async (client) => {
    const { connections } = await client.models.settings.query();
    const wanted = named ? [named] : connections.filter(isInUse).map(({ connection }) => connection);
    if (wanted.length === 0) throw new MillwrightError("invalid", NO_MODEL);
    return Promise.all(
      wanted.map((connection) =>
        readListing(client, connection, connections.find((each) => each.connection === connection)?.baseUrl).catch(
          (error): Listing => {
            if (wanted.length === 1) throw error;
            // One provider's outage does not hide the others.
            return { connection, models: null, proposal: null, error: messageOf(error) };
          },
        ),
      ),
    );
  });
  print(listings, format, (all) => all.map(describe).join("\n\n"));
  if (listings.some(({ error }) => error)) process.exitCode = 1;
}
