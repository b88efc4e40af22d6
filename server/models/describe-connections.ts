import { type CloudSettings, splitSecrets } from "@/server/core/models/cloud-settings";
import { accessProblem, apiRoot, parseConnection, type SignIn, signInOf } from "@/server/core/models/endpoint";
import { PROVIDERS, type Provider } from "@/server/core/models/providers";
import { type Connection, listConnections, readConnection } from "./connections";
import { shownOf } from "./save-connection";

/** A connection without its secrets. */
export interface DescribedConnection {
  connection: string;
  provider: Provider;
  label?: string;
  /** Whether it is saved, in the environment, or named by a model in use. Each provider is described even if not. */
  isChosen: boolean;
  saved: boolean;
  baseUrl?: string;
  /** Where its requests go. */
  address: string;
  cloud: CloudSettings;
  keySource: Connection["keySource"];
  signIn: SignIn;
  /** Why it cannot be called. */
  problem: string | null;
  /** What an edit of it sends back. */
  shown: ReturnType<typeof shownOf>;
}

async function describe(connection: string, isChosen: boolean): Promise<DescribedConnection> {
  const { access, place, keySource } = await readConnection(connection);
  const endpoint = { id: `${connection}:any`, ...access };
  return {
    ...parseConnection(connection),
    isChosen,
    saved: place !== null,
    baseUrl: access.baseUrl,
    address: apiRoot(endpoint),
    cloud: splitSecrets(access.cloud).plain,
    keySource,
    signIn: signInOf(endpoint),
    problem: accessProblem(endpoint)?.replace(endpoint.id, connection) ?? null,
    shown: shownOf(connection, place, keySource === "settings"),
  };
}

export async function describeConnections(): Promise<DescribedConnection[]> {
  const chosen = await listConnections();
  const all = [...new Set([...chosen, ...PROVIDERS])];
  return Promise.all(all.map((connection) => describe(connection, chosen.includes(connection))));
}
