import { accessProblem } from "@/server/core/models/endpoint";
import type { ModelAccess } from "./agent-host";
import { MIN_OUTPUT_TOKENS } from "./metered-call";
import { userMessage } from "./model/build-prompt";
import { callModel } from "./model/call-model";
import { openModel } from "./model/open-model";

const WAIT_MS = 300_000;

/** Makes the smallest real call, which shows that the key, the address and the model's name all work. */
export async function testModel(access: ModelAccess): Promise<{ ok: true } | { ok: false; reason: string }> {
  const problem = accessProblem(access);
  if (problem) return { ok: false, reason: problem };
  const result = await callModel({
    model: await openModel(access),
    prompt: [userMessage("Reply with the word OK.")],
    tools: [],
    maxOutputTokens: MIN_OUTPUT_TOKENS,
    headers: { "X-Millwright-Role": "key-test" },
    signal: AbortSignal.timeout(WAIT_MS),
    onText: () => {},
  });
  return "failure" in result ? { ok: false, reason: result.failure.reason } : { ok: true };
}
