import { type ErrorCode, isMillwrightError, MillwrightError, messageOf } from "@/server/core/errors";

export interface ForgeRefusal {
  status: number;
  headers: Record<string, string | number | undefined>;
  /** The forge's own words. */
  said: string;
}

export class ForgeError extends MillwrightError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly details: { status?: number; said?: string; retryAt?: number } = {},
  ) {
    super(code, message);
  }
}

const MINUTE = 60_000;

/** When a rate limit ends, in milliseconds since 1970. Null for any other error. */
export function retryTimeOf(error: unknown): number | null {
  return (isMillwrightError(error) && (error as Partial<ForgeError>).details?.retryAt) || null;
}

/** For `catch`: gives the forge's words if it answered with one of these statuses, and throws anything else again. */
export function refusedWith(...statuses: number[]): (error: unknown) => string {
  return (error) => {
    if (!(error instanceof ForgeError) || !statuses.includes(error.details.status ?? 0)) throw error;
    return error.details.said ?? "";
  };
}

/** The result, or null if the forge answered with one of these statuses. */
export function unless<T>(statuses: number[], call: Promise<T>): Promise<T | null> {
  return call.catch((error: unknown) => {
    refusedWith(...statuses)(error);
    return null;
  });
}

export function rateLimited(host: string, retryAt: number): ForgeError {
  const message = `The rate limit at ${host} is used up. Wait until ${new Date(retryAt).toISOString()}.`;
  return new ForgeError("too-many", message, { retryAt });
}

function limitEnd({ status, headers, said }: ForgeRefusal): number | null {
  if (status !== 403 && status !== 429) return null;
  const after = String(headers["retry-after"] ?? "");
  const spent = String(headers["x-ratelimit-remaining"]) === "0";
  if (!after && !spent && status !== 429 && !/rate limit/i.test(said)) return null;
  const now = Date.now();
  const named = /^\d+$/.test(after) ? now + Number(after) * 1000 : Date.parse(after);
  const end = named || (spent && Number(headers["x-ratelimit-reset"]) * 1000) || now + MINUTE;
  // The forge's clock may be off, either way.
  return Math.min(Math.max(end, now + 1000), now + 60 * MINUTE);
}

function describe(status: number): [ErrorCode, string] {
  if (status === 401)
    return ["unauthorized", "The token or App key is wrong, expired or revoked; give the project a new one."];
  if (status === 403) return ["forbidden", "Give the token or App that permission on this repository."];
  if (status === 404 || status === 410)
    return ["not-found", "Check that it exists, and that the token can see the repository."];
  if (status < 400) return ["not-found", "The repository has moved; give the project its new URL."];
  if (status < 500) return ["conflict", "Check the repository's settings on the forge."];
  return ["unavailable", "Try again when the forge is back."];
}

export function explainRefusal(host: string, what: string, refusal: ForgeRefusal): ForgeError {
  const retryAt = limitEnd(refusal);
  if (retryAt) return rateLimited(host, retryAt);
  const { status } = refusal;
  const said = refusal.said.startsWith("<") ? "" : refusal.said.replace(/ - https?:\S+$/, "").slice(0, 300);
  const [code, fix] = describe(status);
  return new ForgeError(code, `${host} answered ${status} to ${what}${said && ` (${said})`}. ${fix}`, { status, said });
}

/** Octokit's errors hold the request, so none of them leaves this folder. */
export function explainFailure(host: string, what: string, error: unknown): MillwrightError {
  if (isMillwrightError(error)) return error;
  const { response } = error as { response?: Omit<ForgeRefusal, "said"> };
  if (response) return explainRefusal(host, what, { ...response, said: messageOf(error).trim() });
  return new ForgeError(
    "unavailable",
    `Could not reach ${host}: ${messageOf(error)}. Check the address and the network.`,
  );
}
