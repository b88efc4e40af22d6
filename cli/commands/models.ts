import { MillwrightError, messageOf } from "@/server/core/errors";
import { parseConnection } from "@/server/core/models/endpoint";
import type { ListedModel } from "@/server/core/models/listed-model";
import { NO_MODEL } from "@/server/core/models/pick-model";
import type { Proposal } from "@/server/core/models/propose-models";
import { table } from "../library/output";
import { withClient } from "../runs/client";
import { type Format, print } from "../runs/terminal";

interface Listing {
  connection: string;
  models: ListedModel[] | null;
  proposal: Proposal | null;
  error?: string;
}

const HEADINGS = ["model", "released", "window", "output", "$ in/out", "notes"];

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
    const wanted = named ? [named] : connections.filter(({ isChosen }) => isChosen).map(({ connection }) => connection);
    if (wanted.length === 0) throw new MillwrightError("invalid", NO_MODEL);
    async function read(connection: string): Promise<Listing> {
      try {
        return { connection, ...(await client.models.list.query({ connection })) };
      } catch (error) {
        if (wanted.length === 1) throw error;
        // One provider's outage does not hide the others.
        return { connection, models: null, proposal: null, error: messageOf(error) };
      }
    }
    return Promise.all(wanted.map(read));
  });
  print(listings, format, (all) => all.map(describe).join("\n\n"));
  if (listings.some(({ error }) => error)) process.exitCode = 1;
}
