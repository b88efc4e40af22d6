import type { IncomingHttpHeaders } from "node:http";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import type { TokenUsage } from "@/server/core/models/usage";
import type { Catalogue, ListedModel, ModelEntry } from "./catalogue";
import type { Protocol } from "./protocol";
import type { ScriptedError, ScriptedRequest } from "./script";

/** One provider's imitation. `open` is called once for each started server, so its closure can hold a cache. */
export interface ImitatedProvider {
  /** Of the models that name none. */
  maker: string;
  /** Its catalogue, where `USUAL_MODELS` will not do. */
  models?: ModelEntry[];
  open(site: Site): ProviderServer;
}

export interface Site {
  /** With the provider's prefix. */
  url: string;
  apiKey: string;
  catalogue: Catalogue;
  /** Milliseconds, by the clock that a test can move. */
  now(): number;
}

export interface AccessChoice {
  /** By default, `scripted`. */
  name?: string;
  /** On a cloud, the first Claude model in place of the cloud's own family. */
  claude?: boolean;
  /** On a cloud, an identity in place of an API key. */
  identity?: boolean;
}

export interface ProviderServer {
  /** `name` is given where the choice decides it. */
  access(choice: AccessChoice): Omit<ModelEndpoint, "id"> & { baseUrl: string; name?: string };
  refuseCredential(incoming: Incoming): ScriptedError | null | Promise<ScriptedError | null>;
  calls: CallRoute[];
  pages: PageRoute[];
  unknownModel(name: string): ScriptedError;
  /** An error's body, on any route that has no shape of its own. */
  error(error: ScriptedError): unknown;
  errorHeaders?(error: ScriptedError): Record<string, string>;
}

export interface Incoming {
  method: string;
  /** As it was sent, with the prefix and the query. */
  target: string;
  /** After the provider's prefix. */
  path: string;
  /** The named groups of the route's pattern, decoded. */
  params: Record<string, string | undefined>;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  raw: string;
}

/** Anything but a model call: a list of models, a token endpoint. */
export interface PageRoute {
  method: "GET" | "POST";
  path: RegExp;
  /** It needs no credential. */
  isOpen?: boolean;
  answer(incoming: Incoming): Page | Promise<Page>;
}

export type Page = { json: unknown; status?: number } | ScriptedError;

export type CacheCounts = Partial<Omit<TokenUsage, "inputTokens" | "outputTokens">>;

// biome-ignore lint/suspicious/noExplicitAny: one list holds routes whose bodies differ.
export interface CallRoute<Body = any> {
  /** The groups `model` and `stream` stand in for the body's fields of those names. */
  path: RegExp;
  protocol: Protocol;
  /** In order. The first that is broken answers, so a later one can rely on the earlier ones. */
  rules: Rule<Body>[];
  /** Reads and writes the cache, for a call that is answered. */
  cache?(call: ModelCall<Body>): CacheCounts;
  /** Whether the reply has reasoning even if the script gave none. By default, if the model always thinks. */
  thinks?(call: ModelCall<Body>): boolean;
  error?(error: ScriptedError): unknown;
}

export interface ModelCall<Body = Record<string, unknown>> {
  incoming: Incoming;
  body: Body;
  request: ScriptedRequest;
  model: ListedModel;
  /** A token for every four characters. */
  inputTokens: number;
}

export interface Rule<Body = Record<string, unknown>> {
  name: string;
  /** Where the vendor says so: a URL, or a package and a file. */
  source: string;
  /** The refusal in the vendor's words, if the call breaks the rule. A string is a 400. */
  check(call: ModelCall<Body>): string | ScriptedError | false | null | undefined;
}
