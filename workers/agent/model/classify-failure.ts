import { apiRoot, credentialAdvice, variablesOf, withoutKey } from "@/server/core/models/endpoint";
import { storable } from "@/server/core/text/storable";
import type { AgentOutcome, ModelAccess } from "../agent-host";
import { type Fault, pageTitle, serversWords, wholeText } from "./read-fault";
import { readLimits } from "./read-limits";
import { resetTime } from "./reset-time";

export type Pause = Extract<AgentOutcome<never>, { kind: "unavailable" | "refused" }>;

/** The parts of a request that may be why it was refused. */
interface Suspects {
  /** The same request may pass without its images. */
  mayBeOverImages?: boolean;
  /** The same request may pass without the reasoning of earlier replies. */
  mayBeOverReasoning?: boolean;
  /** The same request may pass if it asks for no thinking, no lasting cache and no cache key. */
  mayBeOverExtras?: boolean;
}

export type CallFailure = (Pause | { kind: "overflow"; reason: string }) &
  Suspects & {
    /** The request was in order, and the fault is in the model's reply. */
    miss?: "refusal" | "rejected";
    /** The reason without its advice, where the names that do exist would be better advice. */
    unknownModel?: string;
  };

/** Groq, Bedrock, and those that read calls out of a local model's text: llama.cpp, Ollama and vLLM. */
const REJECTED_OUTPUT =
  /tool_use_failed|output_parse_failed|tool call validation failed|malformed_(function_call|tool_use)|model produced (invalid sequence|output that)|error parsing tool call|failed to parse tool call|invalid tool call arguments|unexpected token \d+ while expecting|unexpected tokens remaining in message header/i;
/** With a 400, llama.cpp says the same of a template that it cannot use. */
const UNPARSED_OUTPUT = /failed to parse input at pos|invalid diff: |XML syntax error/i;
const FILTERED =
  /content_filter|content management policy|content_policy_violation|ResponsibleAIPolicyViolation|content filtering policy|(cyber|bio)_policy|flagged (as|for|by)|input was flagged|usage polic(y|ies)|content exists risk|data_inspection_failed|blocked by .{0,20}guardrail/i;
const OVERFLOW =
  /prompt is too long|context[ _](length|window|size|limit)|maximum (context|prompt)|too many (input )?tokens|input is too long|request_too_large|exceeds the maximum number of tokens/i;
const OVER_A_MINUTE = /Request too large.{0,300}tokens per min/;
const NO_CREDIT =
  /insufficient[_ ](quota|balance|credits)|credit balance is too low|exceeded your current quota|usage limits?\b|credits are depleted|spend(ing)? (cap|limit)|key limit exceeded|billing[_ ](to be enabled|disabled|not_active|hard_limit)|INVALID_PAYMENT_INSTRUMENT/i;
/** Bedrock's rate limit sounds like a full window, and a gateway may pass it on with any status. */
const THROTTLED = /too many tokens, please wait|ThrottlingException/i;
const DAILY = /per[ _-]?day|\bdaily\b/i;
const EXPIRED = /(token|key|credentials?)\b.{0,40}\bexpired|expired[_ ]?token|token_expired/i;
const BAD_KEY =
  /API[_ ]key[_ ](not valid|invalid)|(invalid|incorrect)[_ ](x-)?api[_ -]key|security token.{0,40}invalid|signature we calculated|authentication failed|unregistered callers/i;
const NO_PERMISSION =
  /not authorized to|(n't|not) have (access|permission)|permission.{0,80}denied|denied.{0,20}permission|insufficient permissions|lacks the required|must be verified|use case details|SERVICE_DISABLED|data policy/i;
const WRONG_REGION =
  /location is not supported|unsupported_country|country, region,? or territory|not (available|servable|supported) in (your |this )?(region|country|location)|unsupported countries/i;
const NO_TOOLS =
  /(not|n't) support (tools|tool[ _](use|call)|function call)|support tool use|(tool|function)[ _](use|calling)\W{1,2}is not (supported|enabled)|tools? (is|are) not supported|enable-auto-tool-choice|requires --jinja/i;
const UNKNOWN_MODEL =
  /model_not_found|DeploymentNotFound|invalid[_ ]model\b|model not exist|not a valid model|model identifier is invalid|unknown[_ ]model|no endpoints found for|supported (API )?model names|\bmodels?\b.{0,200}(not (be )?found|does not exist|decommissioned|deprecated|retired|no longer (available|supported)|end of its life)|"message": ?"model: /i;
const TEMPLATE = /Jinja Exception|parser for this template/;
const CERTIFICATE = /CERT|UNABLE_TO_(VERIFY|GET_ISSUER)|self.signed/i;
export const STALE_REASONING =
  /(invalid|corrupted|missing).{0,30}signature|signature.{0,40}(invalid|not valid|required|is missing)|invalid_encrypted_content|encrypted content.{0,120}(verified|decrypted)|thinking\W+blocks?.{0,80}cannot be modified|expected `thinking`|reasoning_content|reasoning input is not enabled|reasoning_details|item\b.{0,20}'rs_|required 'reasoning' item/i;
const QUOTA_NOTICE =
  /^\W*(api error\W+)?((claude( ai)? |your )?(usage|rate|session|daily|weekly|\d+-hour) limit (has been )?(reached|exceeded)|you(['’]ve| have)? (hit|reached|exceeded) your [\w -]{0,30}(limit|quota)|(your )?credit balance is too low|quota (exceeded|exhausted))/i;
/** llama.cpp and Ollama answer 500, and OpenRouter 404, when a model that cannot see is sent an image. */
const ABOUT_IMAGES = /(?<![a-z])(image|vision|multi-?modal)/i;
export const ABOUT_THINKING = /think|reasoning|effort|output_config|adaptive|encrypted content|chat_template_kwargs/i;
/** A request that the server could not take as it is, for its content or its size. */
const BAD_REQUEST = [400, 413, 415, 422];
const UNNAMED_QUOTA_WAIT_MS = 5 * 60_000;
const SHOWN_CHARACTERS = 500;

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

/** The provider's own words, in brackets. A cloud's credentials are gone from them before they get here. */
function quote({ status, isInStream, message }: Fault, access: ModelAccess): string {
  const safe = withoutKey(message, access);
  // A template's own words come after a trace.
  const words = pageTitle(safe) ?? /Jinja Exception.*/.exec(safe)?.[0] ?? safe;
  return storable(`(${status && !isInStream ? `${status}: ` : ""}${words.slice(0, SHOWN_CHARACTERS)})`);
}

/** One fault, with what each of the rules below needs to word it. */
class Diagnosis {
  readonly id: string;
  readonly text: string;
  readonly said: string;
  readonly now = Date.now();

  constructor(
    readonly fault: Fault,
    readonly access: ModelAccess,
  ) {
    this.id = access.id;
    this.text = wholeText(fault, access.id);
    this.said = quote(fault, access);
  }

  says(pattern: RegExp): boolean {
    return pattern.test(this.text);
  }

  refused(cause: string, fix: string): Pause {
    return { kind: "refused", reason: `${cause} ${this.said}. ${fix}.` };
  }

  unavailable(cause: string, reset: number | null, otherwiseMs = 0): Pause {
    const reason = `${this.id} ${cause} ${this.said}.`;
    return { kind: "unavailable", reason, retryAt: reset ?? this.now + otherwiseMs, named: reset !== null };
  }

  unknownModel(cause: string, fix: string): CallFailure {
    return { ...this.refused(cause, fix), unknownModel: `${cause} ${this.said}.` };
  }

  wrongAddress(what: string): Pause {
    const fix = `Correct the address in Settings or ${variablesOf(this.id).baseUrl}`;
    return this.refused(`${apiRoot(this.access)}, the address of ${this.id}, ${what}`, fix);
  }
}

/** These come first, as they may quote the model's output, which could say anything. */
function missedReply(it: Diagnosis): CallFailure | undefined {
  const { stop, status = 0 } = it.fault;
  if (stop === "rejected" || (!stop && (it.says(REJECTED_OUTPUT) || (status >= 500 && it.says(UNPARSED_OUTPUT))))) {
    return { kind: "refused", miss: "rejected", reason: `The server could not read the model's output ${it.said}.` };
  }
  if (stop !== "refusal" && !(status > 0 && ![401, 402, 429].includes(status) && it.says(FILTERED))) return undefined;
  const fix = "Nothing in its reply was carried out. Reword the task in a message, try again, or choose another model";
  return { ...it.refused(`${it.id} declined to answer`, fix), miss: "refusal" };
}

function failedConnection(it: Diagnosis): CallFailure | undefined {
  const { status, headers, message } = it.fault;
  const isPage = pageTitle(message) !== undefined || /html/.test(headers?.["content-type"] ?? "");
  // A proxy's page about a limit or an outage is no wrong address.
  if (isPage && (status ?? 200) < 500 && ![408, 413, 429].includes(status ?? 200)) {
    return it.wrongAddress("answers with a web page, so it is not the API, or a proxy is in the way");
  }
  if (status !== undefined) return status < 400 ? it.wrongAddress("leads elsewhere") : undefined;
  if (it.says(/wrong.version.number|packet.length.too.long/i)) return it.wrongAddress("does not speak HTTPS");
  if (it.says(CERTIFICATE)) {
    const fix = "Check the address. If your own authority signed it, name that authority's file in NODE_EXTRA_CA_CERTS";
    return it.refused(`The certificate of the server of ${it.id} was refused`, fix);
  }
  if (it.says(/ENOTFOUND|EAI_AGAIN/)) return it.unavailable("could not be reached: its host's name is unknown", null);
  if (it.says(/ECONNREFUSED/)) return it.unavailable("could not be reached: nothing listens at its address", null);
  return it.unavailable("could not be reached, or broke off", null);
}

function spentAllowance(it: Diagnosis, inputTokens: number): CallFailure | undefined {
  const { id, now } = it;
  const { status, headers, message } = it.fault;
  // Gemini words it as any other rate limit.
  const isOverQuota = status === 429 && it.says(/PerMinute/) && inputTokens > (readLimits(it.text).window ?? Infinity);
  if (it.says(OVER_A_MINUTE) || isOverQuota) {
    const reason = `One request to ${id} has more tokens than the account may use in a minute ${it.said}, so waiting does not help. Raise that limit with the provider, or choose another model.`;
    return { kind: "overflow", reason };
  }
  const reset = resetTime({ headers, text: it.text, now });
  if (status === 429 && it.says(/\blimit: 0\b/)) {
    return it.refused(`The account's plan has no quota for ${id}`, "Change the plan, or choose another model");
  }
  if (status === 429 && it.says(DAILY)) {
    // Gemini names the end of the minute for a day's quota too.
    const isTrue = reset !== null && (!it.says(/RESOURCE_EXHAUSTED/) || reset - now > 60_000);
    return it.unavailable("has used up its quota for the day", isTrue ? reset : null, UNNAMED_QUOTA_WAIT_MS);
  }
  // Gemini words its limits for a minute as OpenAI words an empty account.
  const isMinutes = it.says(/RESOURCE_EXHAUSTED/) && it.says(/exceeded your current quota/);
  if (status === 402 || (it.says(NO_CREDIT) && !isMinutes)) {
    if (reset && (status === 429 || resetTime({ text: message, now }))) return it.unavailable("is out of quota", reset);
    return it.refused(`The account behind ${id} is out of credit`, "Add credit or raise its limit with the provider");
  }
  return status === 429 || it.says(THROTTLED) ? it.unavailable("is rate limited", reset) : undefined;
}

function deniedAccess(it: Diagnosis): CallFailure | undefined {
  const { id, access } = it;
  const { status = 0 } = it.fault;
  const { what, fix } = credentialAdvice(access);
  if (status >= 500) return undefined;
  if (it.says(WRONG_REGION)) return it.refused(`${id} is not offered in this region`, "Choose another region or model");
  if (status <= 403 && it.says(EXPIRED)) return it.refused(`The ${what} for ${id} has expired`, `Renew it. ${fix}`);
  if (it.says(BAD_KEY) || (status === 401 && !it.says(NO_PERMISSION))) {
    return it.refused(`The ${what} for ${id} was refused`, fix);
  }
  if (it.says(/prompt caching/)) return undefined;
  if (status !== 403 && !(it.says(NO_PERMISSION) && !it.says(UNKNOWN_MODEL))) return undefined;
  return it.refused(
    `The ${what} has no permission to use ${id}`,
    "Allow that with the provider, or choose another model",
  );
}

function unfitRequest(it: Diagnosis): CallFailure {
  const { id, now } = it;
  const { status = 0, headers } = it.fault;
  const limits = readLimits(it.text);
  if (limits.outputLimit && !limits.window) return it.refused(`${id} refused the limit on output`, "Try again");
  if (status === 413 || it.says(OVERFLOW) || limits.window) {
    const fix = "Choose a model with a larger context, or start its server with one";
    return { ...it.refused(`The conversation does not fit the context of ${id}`, fix), kind: "overflow" };
  }
  if (it.says(NO_TOOLS)) {
    const fix = "Every agent works by calling them. Choose another model, or switch tool calls on in its server";
    return it.refused(`${id} cannot call tools`, fix);
  }
  if (it.says(TEMPLATE)) {
    const fix = "Start its server with a template that takes tool calls, or choose another model";
    return it.refused(`The chat template of ${id} refused the request`, fix);
  }
  const isAboutReasoning = it.says(STALE_REASONING);
  if ((status >= 500 && !isAboutReasoning) || [408, 409, 424, 498, 499].includes(status)) {
    return it.unavailable("is unavailable", headers?.["retry-after"] ? resetTime({ headers, text: "", now }) : null);
  }
  if (it.says(/on-demand throughput isn.t supported/)) {
    const cause = `${id} can be called only through an inference profile`;
    return it.unknownModel(cause, "Choose the profile's id as the model");
  }
  const isAboutPart = isAboutReasoning || /image input|\bparameter\b/i.test(it.fault.message);
  if (!isAboutPart && (it.says(UNKNOWN_MODEL) || status === 410)) {
    return it.unknownModel(`${id} was not found, or is retired`, "Check its name, or choose another model");
  }
  if (!isAboutPart && (status === 404 || status === 405)) {
    const fix = `Check the model's name, and the address in Settings or ${variablesOf(id).baseUrl}`;
    return it.unknownModel(`${id} was not found at ${apiRoot(it.access)}`, fix);
  }
  const fix = "Its server does not take something that Millwright sends. Choose another model, and report this message";
  return {
    ...it.refused(`${id} refused the form of the request`, fix),
    ...(isAboutReasoning && { mayBeOverReasoning: true }),
  };
}

/** Any model can be behind any gateway, so often only a request without a part tells that this part was refused. */
function suspectedParts({ fault, id, text }: Diagnosis, failure: CallFailure): Suspects {
  const { status = 0, isInStream } = fault;
  if (status !== 413 && OVERFLOW.test(text)) return {};
  const words = serversWords(fault.message, id);
  if (ABOUT_IMAGES.test(words)) return { mayBeOverImages: true };
  const isBad = BAD_REQUEST.includes(status);
  // Some gateways and chat templates answer 500 for a field that they do not take.
  const isOverField = isBad || (status === 500 && !isInStream && ABOUT_THINKING.test(words));
  const mayBeOverExtras = isOverField && failure.kind !== "overflow" && !failure.mayBeOverReasoning;
  return { ...(isBad && { mayBeOverImages: true }), ...(mayBeOverExtras && { mayBeOverExtras }) };
}

export function classifyFailure(fault: Fault, access: ModelAccess, inputTokens = 0): CallFailure {
  const it = new Diagnosis(fault, access);
  const sure = missedReply(it) ?? failedConnection(it) ?? spentAllowance(it, inputTokens) ?? deniedAccess(it);
  if (sure) return sure;
  const failure = unfitRequest(it);
  return { ...failure, ...suspectedParts(it, failure) };
}
