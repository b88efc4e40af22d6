import { isDeepStrictEqual } from "node:util";
import type { ResultTurn } from "@/server/core/agents/turn";
import { failureSignature } from "@/server/core/run/issues/failure-signature";
import type { Exchange } from "./conversation";
import { keepBothEnds } from "./tools/cut-output";

const LONGEST_CYCLE = 6;
const SHOWN_CHARACTERS = 400;

/** The replies that a conversation ends with, over and over. */
export interface Loop {
  cycle: Exchange[];
  /** How many times in a row the cycle has been gone through. */
  rounds: number;
  /** The last reply ended a round. */
  isAtRoundsEnd: boolean;
}

/** A failure is the same though its timings differ. Any change in other output may be what the agent waits for. */
function isSameResult(a: ResultTurn | undefined, b: ResultTurn | undefined): boolean {
  if (!a || !b || a.isError !== b.isError) return false;
  const [before, after] = [a, b].map(({ images }) => images?.map(({ base64 }) => base64));
  if (!isDeepStrictEqual(before, after)) return false;
  return a.output === b.output || (a.isError && failureSignature(a.output) === failureSignature(b.output));
}

function isSameStep(a: Exchange | undefined, b: Exchange | undefined): boolean {
  if (!a || a.calls.length !== b?.calls.length) return false;
  return a.calls.every(({ call, result }, index) => {
    const other = b.calls[index];
    const isSameCall = call.tool === other?.call.tool && isDeepStrictEqual(call.input, other.call.input);
    return isSameCall && isSameResult(result, other.result);
  });
}

/** The cycle that has been repeated most. Anything new between two rounds, such as an edit, breaks it. */
export function findLoop(exchanges: readonly Exchange[]): Loop | null {
  let found: Loop | null = null;
  for (let length = 1; length <= LONGEST_CYCLE; length++) {
    let repeated = 0;
    while (isSameStep(exchanges.at(-1 - repeated), exchanges.at(-1 - repeated - length))) repeated++;
    const rounds = 1 + Math.floor(repeated / length);
    const cycle = exchanges.slice(-length);
    if (rounds > (found?.rounds ?? 1) && cycle.some(({ calls }) => calls.length > 0)) {
      found = { cycle, rounds, isAtRoundsEnd: repeated % length === 0 };
    }
  }
  return found;
}

/** Each call of the cycle with its result, for a person. */
export function showLoop({ cycle }: Loop): string {
  const short = (text = ""): string => keepBothEnds(text, SHOWN_CHARACTERS);
  const calls = cycle.flatMap((exchange) => exchange.calls).slice(0, LONGEST_CYCLE);
  return calls
    .map(({ call, result }) => `${call.tool} ${short(JSON.stringify(call.input))}\nResult: ${short(result?.output)}`)
    .join("\n\n");
}
