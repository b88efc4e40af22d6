import type { ModelAccess } from "@/workers/agent/agent-host";
import { userMessage } from "@/workers/agent/model/build-prompt";
import { callModel } from "@/workers/agent/model/call-model";
import { openModel, windowOf } from "@/workers/agent/model/open-model";
import { type LlamaServer, WINDOW } from "./start-server";

async function ask(access: ModelAccess, text: string): ReturnType<typeof callModel> {
  return callModel({
    model: await openModel(access),
    prompt: [userMessage(text)],
    tools: [],
    inputTokens: 0,
    maxOutputTokens: 1,
    headers: {},
    signal: new AbortController().signal,
    onText: () => {},
  });
}

/** Whether Millwright reads the server's own answers rightly. Each gives what is wrong, or null. */
export const REAL_CALLS: Record<string, (access: ModelAccess, server: LlamaServer) => Promise<string | null>> = {
  async tools(access, { template }) {
    const { callsTools = true } = (await openModel(access)).facts;
    return callsTools === template.supports_tools ? null : "Whether the template has tools was misread.";
  },
  async "the window"(access) {
    const window = windowOf(await openModel(access));
    return window === WINDOW ? null : `It was taken to be ${window} tokens, not ${WINDOW}.`;
  },
  async "a prompt over the window"(access) {
    const result = await ask(access, "word ".repeat(WINDOW + 1));
    return "failure" in result && result.failure.kind === "overflow" ? null : JSON.stringify(result);
  },
};

/** These need a reply, and a model's output does not fit another model's template. */
export const OWN_TEMPLATE_CALLS: typeof REAL_CALLS = {
  async "cached tokens"(access) {
    const start = "The same start. ".repeat(30);
    await ask(access, start);
    const result = await ask(access, `${start}And more.`);
    const { inputTokens = 0, cacheReadTokens = 0 } = result.usage ?? {};
    return cacheReadTokens > inputTokens / 2 ? null : JSON.stringify(result);
  },
};
