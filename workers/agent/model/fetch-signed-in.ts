import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { splitSecrets } from "@/server/core/models/cloud-settings";
import {
  accessProblem,
  credentialAdvice,
  type ModelEndpoint,
  signInOf,
  variablesOf,
} from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDER_TABLE, type Provider } from "@/server/core/models/providers";
import { redactText } from "@/server/core/secrets/redact-text";
import { CLOUD_LOGINS, type CloudCredential, type Login } from "./cloud-logins";
import { patientFetch } from "./patient-fetch";

const WAIT_MS = 15_000;
const NO_ANSWER =
  /network_error|status (5\d\d|429)|fetch failed|time(d )?out|no answer|ECONN|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH/i;
/** MSAL lists each detail of an error, even those that it lacks. */
const EMPTY_DETAIL = /( - )?[\w()]+( ID)?: Not Available( -(?= Description))?/g;
const GET_AN_IDENTITY: Partial<Record<Provider, string>> = {
  bedrock: "Give the worker a role or an AWS_PROFILE, run `aws sso login`",
  vertex: "Give the worker a service account, run `gcloud auth application-default login`",
  azure: "Give the worker a managed or workload identity",
};

interface CloudSession {
  login?: Promise<Login>;
  /** Calls that start together wait for one token. */
  underWay?: Promise<CloudCredential>;
  hasWorked?: true;
}

const sessions = new LRUCache<string, CloudSession>({ max: 100, memoMethod: () => ({}) });

function signInFailure(error: unknown, access: ModelEndpoint, { hasWorked }: CloudSession): MillwrightError {
  const { provider } = parseModelId(access.id);
  const secrets = Object.values(splitSecrets(access.cloud).secret);
  const said = redactText(messageOf(error).replace(EMPTY_DETAIL, ""), secrets).replace(/\s+/g, " ").slice(0, 400);
  const { what } = credentialAdvice(access);
  const cause = `${access.id} could not sign in to ${PROVIDER_TABLE[provider].title} with the ${what} (${said}).`;
  const { status, $metadata } = Object(error) as { status?: number; $metadata?: { httpStatusCode?: number } };
  const answered = status || $metadata?.httpStatusCode;
  const isDown = answered ? answered >= 500 || answered === 429 : NO_ANSWER.test(said);
  const isIdentity = signInOf(access) === "identity";
  // A machine outside the cloud has no identity service, and waiting for one would never end.
  if (isDown && (hasWorked || !isIdentity)) return new MillwrightError("unavailable", cause);
  const fix = isIdentity
    ? `${GET_AN_IDENTITY[provider]}, or enter a key in Settings or ${variablesOf(access.id).key}.`
    : "Enter a valid one in Settings, or in the environment.";
  return new MillwrightError("unauthorized", `${cause} ${fix}`);
}

async function obtainCredential(access: ModelEndpoint, session: CloudSession): Promise<CloudCredential> {
  const done = new AbortController();
  try {
    session.login ??= CLOUD_LOGINS[parseModelId(access.id).provider]?.(access.cloud ?? {});
    if (!session.login) throw new Error("this provider takes only a key");
    const overdue = sleep(WAIT_MS, null, done).then(() =>
      Promise.reject(new Error(`no answer in ${WAIT_MS / 1000} s`)),
    );
    const credential = await Promise.race([session.login.then((login) => login()), overdue]);
    session.hasWorked = true;
    return credential;
  } catch (error) {
    // The next call starts afresh, as a person may have mended the cause.
    session.login = undefined;
    throw signInFailure(error, access, session);
  } finally {
    done.abort();
  }
}

/** Sends a request with a cloud's own credential. It rejects with a `MillwrightError`, unsent, if it cannot sign in. */
export async function fetchSignedIn(
  access: ModelEndpoint,
  url: string,
  init: RequestInit & { headers: Headers },
): Promise<Response> {
  // Half of an account must not fall through to the machine's own identity.
  const problem = accessProblem(access);
  if (problem) throw new MillwrightError("unauthorized", problem);
  const session = sessions.memo(JSON.stringify([parseModelId(access.id).provider, access.cloud]));
  session.underWay ??= obtainCredential(access, session).finally(() => {
    session.underWay = undefined;
  });
  const { secrets, headersFor } = await session.underWay;
  const added = await headersFor({ url, method: init.method ?? "GET", headers: init.headers, body: init.body });
  const response = await patientFetch(url, { ...init, headers: Object.fromEntries([...init.headers, ...added]) });
  const { status, statusText, headers } = response;
  if (status < 400) return response;
  if (status === 401 || status === 403) session.login = undefined;
  // An error may quote the request, as AWS's does with its session token, and the log knows of no token.
  const body = redactText(await response.text(), secrets.filter(Boolean));
  return new Response(body, { status, statusText, headers: [...headers] });
}
