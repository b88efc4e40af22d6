import { variablesOf } from "@/server/core/models/endpoint";
import { storable } from "@/server/core/text/storable";
import type { AgentOutcome, ModelAccess } from "../agent-host";
import { resetTime } from "./reset-time";

export type Pause = Extract<AgentOutcome<never>, { kind: "unavailable" | "refused" }>;
export type CallFailure = (Pause | { kind: "overflow"; reason: string }) & {
  /** The same request may pass without its images. */
  mayBeOverImages?: boolean;
};

/** What went wrong with a call. It has no status if the connection or the stream failed. */
export interface Fault {
  status?: number;
  headers?: Record<string, string>;
  message: string;
  /** The provider's whole answer, which holds its error code. */
  body?: string;
}

const OVERFLOW =
  /prompt is too long|context[ _](length|window|size|limit)|maximum (context|prompt)|too many tokens|input is too long|request_too_large|exceeds the maximum number of tokens/i;
const NO_CREDIT =
  /insufficient[_ ](quota|balance|credits)|credit balance is too low|exceeded your current quota|usage limits?\b/i;
const QUOTA_NOTICE =
  /^\W*(api error\W+)?((claude( ai)? |your )?(usage|rate|session|daily|weekly|\d+-hour) limit (has been )?(reached|exceeded)|you(['’]ve| have)? (hit|reached|exceeded) your [\w -]{0,30}(limit|quota)|(your )?credit balance is too low|quota (exceeded|exhausted))/i;
/** llama.cpp and Ollama answer 500, and OpenRouter 404, when a model that cannot see is sent an image. */
const ABOUT_IMAGES = /(?<![a-z])(image|vision|multi-?modal)/i;
/** A request that the server could not take as it is, for its content or its size. */
const BAD_REQUEST = [400, 413, 415, 422];
const UNNAMED_QUOTA_WAIT_MS = 5 * 60_000;

/** Some gateways answer 200 with their quota notice in place of the model's text. */
export function quotaNotice(text: string, access: ModelAccess): Pause | null {
  if (text.length > 500 || !QUOTA_NOTICE.test(text)) return null;
  const now = Date.now();
  const reset = resetTime({ text, now });
  const retryAt = reset ?? now + UNNAMED_QUOTA_WAIT_MS;
  return {
    kind: "unavailable",
    reason: `${access.id} is out of quota: ${text.trim()}`,
    retryAt,
    named: reset !== null,
  };
}

function explainFault({ status, headers, message, body = "" }: Fault, access: ModelAccess): CallFailure {
  const now = Date.now();
  const names = variablesOf(access.id);
  const withoutKey = access.apiKey && access.apiKey.length >= 8 ? message.replaceAll(access.apiKey, "[key]") : message;
  const said = storable(`(${status ? `${status}: ` : ""}${withoutKey.slice(0, 500)})`);
  const text = `${message} ${body.slice(0, 2_000)}`;
  const reset = resetTime({ headers, text: message, now });
  const refused = (cause: string, fix: string): Pause => ({ kind: "refused", reason: `${cause} ${said}. ${fix}.` });
  const unavailable = (cause: string, retryAt: number | null): Pause => ({
    kind: "unavailable",
    reason: `${access.id} ${cause} ${said}.`,
    retryAt: retryAt ?? now,
    named: retryAt !== null,
  });

  if (status === 402 || NO_CREDIT.test(text)) {
    if (reset && (status === 429 || resetTime({ text: message, now }))) return unavailable("is out of quota", reset);
    return refused(
      `The account behind ${access.id} is out of credit`,
      "Add credit or raise its limit with the provider",
    );
  }
  if (status === 401 || status === 403) {
    return refused(`The key for ${access.id} was refused`, `Enter a valid key in Settings or set ${names.key}`);
  }
  if (status === 429) return unavailable("is rate limited", reset);
  if (status === 413 || OVERFLOW.test(text)) {
    return { kind: "overflow", reason: `The conversation does not fit the context of ${access.id} ${said}.` };
  }
  if (status === undefined) return unavailable("could not be reached, or broke off", null);
  if (status >= 500 || status === 408 || status === 409) {
    return unavailable("is unavailable", headers?.["retry-after"] ? reset : null);
  }
  const check = `Check the model's name, and the address in Settings or ${names.baseUrl}`;
  if (status === 404 || status < 400) return refused(`${access.id} was not found`, check);
  return refused(`${access.id} refused the request`, `${check}; the model must support tool calls`);
}

/** No table says which models can see, since any can be behind a compatible server, so its refusal is what tells. */
function mayBeOverImages({ status = 0, message, body }: Fault, access: ModelAccess): boolean {
  if ([401, 402, 429].includes(status) || NO_CREDIT.test(`${message} ${body}`)) return false;
  if (status !== 413 && OVERFLOW.test(`${message} ${body}`)) return false;
  // A model's own name may hold such a word.
  return BAD_REQUEST.includes(status) || ABOUT_IMAGES.test(message.replaceAll(access.id.replace(/^.*?:/, ""), ""));
}

export function classifyFailure(fault: Fault, access: ModelAccess): CallFailure {
  return { ...explainFault(fault, access), ...(mayBeOverImages(fault, access) && { mayBeOverImages: true }) };
}
