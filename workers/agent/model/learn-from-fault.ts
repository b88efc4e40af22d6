import { isDeepStrictEqual } from "node:util";
import { EFFORTS, type Effort, nearestEffort } from "@/server/core/models/effort";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { ABOUT_THINKING, type CallFailure, STALE_REASONING } from "./classify-failure";
import { type Model, outputLimit } from "./open-model";
import { type Fault, serversWords, wholeText } from "./read-fault";
import { readLimits } from "./read-limits";
import { dialectFor } from "./shape-request";

/** With less room than this, a reply is not worth asking for. */
export const LEAST_USEFUL_OUTPUT = 1_024;
/** A server's count of a prompt may be off by a few tokens of its template. */
const MARGIN_TOKENS = 32;
/** A smaller request that "does not fit", with no size named, says too little to go by. */
const LEAST_GUESSED_WINDOW = 16_000;

const NOT_TAKEN =
  /not (be |a )?(support|permitted|allowed|enabled|available|valid)|n't support|unsupported|unknown|unrecognized|unexpected|extraneous|extra_forbidden|invalid|does not match|must be (one of|unset)|should be|did not allow/i;
/** Such an error is about what the conversation holds, and says nothing of the model. */
const ABOUT_MESSAGES = /messages\W{1,3}\d|(input|contents)\[\d|passed back|of type 'reasoning'/;
const LISTED_LEVELS = /(?:supported (?:levels|values|types)|valid (?:levels|values)|one of|should be|expected)\b(.*)/i;
const LEVEL_NAMES: Record<Effort, RegExp> = {
  off: /\bnone\b/i,
  low: /\blow\b/i,
  medium: /\bmedium\b/i,
  high: /\bhigh\b/i,
  max: /\bmax\b/i,
};
const ONE_LEVEL =
  /\b(none|minimal|low|medium|x?high|max|disabled)\b|mandatory|only works in thinking mode|budget (of )?0\b/i;
const NO_REASONING_FIELD = /reasoning_content.{0,80}(unsupported|not permitted)/i;
const NEEDS_BUDGET = /effort parameter|output_config|thinking[_ ]?level/i;

export interface Asked {
  inputTokens: number;
  maxOutputTokens: number;
  /** The request is an outside agent's, of which only the output limit can be changed. */
  isRelayed?: boolean;
}

/** A change to the request, with which it may pass. */
export interface Lesson {
  maxOutputTokens: number;
  /** For when the request is refused all the same, so the error was about something else. */
  forget?(): void;
}

function thinkingLesson(said: string, { access, facts }: Model): ModelFacts {
  const sent = nearestEffort(access.effort, facts);
  const isByEffort = sent !== undefined && facts.thinking !== "budget";
  if (!isByEffort && /thinking\.type\.adaptive/.test(said)) return { thinking: "effort" };
  if (isByEffort) {
    if (sent !== "off" && /adaptive/.test(said)) return { thinking: "budget" };
    const listed = LISTED_LEVELS.exec(said)?.[1] ?? "";
    const named = EFFORTS.filter((level) => LEVEL_NAMES[level].test(listed));
    const efforts = (named.length > 0 ? named : (facts.efforts ?? EFFORTS)).filter((level) => level !== sent);
    if (ONE_LEVEL.test(said) && efforts.some((level) => level !== "off")) return { efforts };
    if (NEEDS_BUDGET.test(said)) return { thinking: "budget" };
  }
  return { thinking: "none" };
}

/** What the error shows that the model does not take. */
function formLesson(said: string, model: Model): ModelFacts {
  if (/max_tokens\b.*use\W+max_completion_tokens/i.test(said)) return { refusesMaxTokens: true };
  if (/max_completion_tokens/.test(said) && NOT_TAKEN.test(said) && model.facts.refusesMaxTokens) {
    return { refusesMaxTokens: false };
  }
  if (NO_REASONING_FIELD.test(said)) return { refusesReasoning: true };
  if (!NOT_TAKEN.test(said) && !/mandatory/.test(said)) return {};
  if (/\bttl\b|cache_retention/i.test(said)) return { cachesForAnHour: false };
  if (/cache_control|cache ?point|prompt caching/i.test(said)) return { takesCacheMarks: false };
  const isAboutMode = ABOUT_THINKING.test(said) && !ABOUT_MESSAGES.test(said) && !STALE_REASONING.test(said);
  return isAboutMode ? thinkingLesson(said, model) : {};
}

/** The output to ask for instead, if less would do. */
function learnSizes(fault: Fault, failure: CallFailure, model: Model, asked: Asked): number | undefined {
  const { facts, guesses } = model;
  const limits = readLimits(wholeText(fault, model.access.id));
  if (limits.outputLimit && limits.outputLimit < asked.maxOutputTokens) {
    facts.outputLimit = limits.outputLimit;
    return limits.outputLimit;
  }
  // Credit changes with every call and payment, so it is no fact.
  if (limits.affordable) return limits.affordable >= LEAST_USEFUL_OUTPUT ? limits.affordable : undefined;
  if (failure.kind !== "overflow") return undefined;
  if (!limits.window) {
    // A 413 without a count is about bytes.
    const mayGuess = fault.status !== 413 && asked.inputTokens >= LEAST_GUESSED_WINDOW;
    if (mayGuess) guesses.window = Math.min(asked.inputTokens, guesses.window ?? Infinity);
    return undefined;
  }
  facts.window = Math.min(limits.window, facts.window ?? Infinity);
  const input = limits.input ?? (limits.total ? Math.max(limits.total - asked.maxOutputTokens, 0) : asked.inputTokens);
  const room = limits.window - input - MARGIN_TOKENS;
  // If the counts say that it fitted, they are too low.
  const output = room < asked.maxOutputTokens ? room : Math.floor(asked.maxOutputTokens / 2);
  return output >= LEAST_USEFUL_OUTPUT ? Math.min(output, outputLimit(model)) : undefined;
}

/** `facts` are those that shaped the request: a call beside this one may have learned the same since. */
function learnForm(fault: Fault, model: Model, facts: ModelFacts): Lesson["forget"] {
  if (![400, 403, 422].includes(fault.status ?? 0)) return undefined;
  // OpenAI names the field beside its message.
  const field = /"param": ?"([^"]*)"/.exec(fault.body ?? "")?.[1] ?? "";
  const learned = formLesson(`${field} ${serversWords(fault.message, model.access.id)}`, { ...model, facts });
  if (isDeepStrictEqual({ ...facts, ...learned }, facts)) return undefined;
  const before = { ...model.facts };
  Object.assign(model.facts, learned);
  return () => {
    for (const fact of Object.keys(learned) as (keyof ModelFacts)[])
      Object.assign(model.facts, { [fact]: before[fact] });
  };
}

/** For an error in words that are not known here. Any server that works at all takes a request without the extras. */
function dropExtras(model: Model, { maxOutputTokens }: Asked): Lesson["forget"] {
  const request = { prompt: [], maxOutputTokens };
  const plain = { ...model, guesses: { refusesExtras: true } };
  if (isDeepStrictEqual(dialectFor(model, request), dialectFor(plain, request))) return undefined;
  model.guesses.refusesExtras = true;
  return () => {
    model.guesses.refusesExtras = false;
  };
}

/** Puts what a refused request shows into the model's facts and guesses. Undefined if calling again would not help. */
export function learnFromFault(
  { fault, failure }: { fault: Fault; failure: CallFailure },
  model: Model,
  asked: Asked & { facts: ModelFacts },
): Lesson | undefined {
  if (failure.miss || (failure.kind === "unavailable" && !failure.mayBeOverExtras)) return undefined;
  const output = learnSizes(fault, failure, model, asked);
  if (output) return output < asked.maxOutputTokens ? { maxOutputTokens: output } : undefined;
  if (asked.isRelayed || failure.kind === "overflow") return undefined;
  const forget = learnForm(fault, model, asked.facts) ?? (failure.mayBeOverExtras && dropExtras(model, asked));
  // With less thinking, a reply needs less room.
  return forget ? { maxOutputTokens: Math.min(asked.maxOutputTokens, outputLimit(model)), forget } : undefined;
}
