import { cacheParts, minimumCached } from "../claude/claude-cache";
import { fieldsRule } from "../claude/claude-route";
import { CLAUDE_RULES, isEarlyClaude } from "../claude/claude-rules";
import type { MessagesBody } from "../claude/messages-body";
import { isThinkingOn } from "../claude/thinking";
import { refuseImages } from "../images";
import { markedCache } from "../marked-cache";
import type { CallRoute, ModelCall, Rule } from "../provider-server";
import { asMessages, type ConverseBlock, type ConverseBody } from "./converse-body";
import { converseProtocol } from "./converse-protocol";
import { smithyProblem } from "./smithy-problem";

const GUIDE = "https://docs.aws.amazon.com/bedrock/latest/userguide";
/** An assumption, as is that Nova has Claude's minimum. */
const MAX_NOVA_CACHED = 20_000;

function blocksIn({ messages }: ConverseBody): (ConverseBlock & { path: string })[] {
  return messages.flatMap(({ content }, at) =>
    content.map((block, index) => ({ ...block, path: `messages.${at}.content.${index}` })),
  );
}

function claudeCall(call: ModelCall<ConverseBody>): ModelCall<MessagesBody> {
  return { ...call, body: asMessages(call.body, call.model.outputLimit) };
}

const RULES: Rule<ConverseBody>[] = [
  {
    name: "AWS's schema",
    source: "@aws-sdk/client-bedrock-runtime, ConverseRequest$",
    check: ({ body, model }) => smithyProblem(body, model.name),
  },
  {
    name: "starts with the user",
    source: "https://github.com/pydantic/pydantic-ai/issues/4495",
    check: ({ body }) =>
      body.messages?.[0]?.role !== "user" &&
      "A conversation must start with a user message. Try again with a conversation that starts with a user message.",
  },
  {
    name: "no empty content",
    source:
      "https://github.com/agentjido/jido_ai/pull/215, https://github.com/zed-industries/zed/pull/59436, https://github.com/aws-samples/sample-multi-agent-orchestration-chat-on-agentcore/issues/15",
    check({ body }) {
      const empty = body.messages.findIndex(({ content }) => content.every(({ cachePoint }) => cachePoint));
      if (empty >= 0)
        return `The content field in the Message object at messages.${empty} is empty. Add a ContentBlock object to the content field and try again.`;
      for (const { path, text, toolResult } of blocksIn(body)) {
        if (text?.trim() === "")
          return `The text field in the ContentBlock object at ${path} is blank. Add text to the text field, and try again.`;
        if (toolResult?.status === "error" && toolResult.content.length === 0)
          return `The content field at ${path}.toolResult cannot be empty when status value is error.`;
      }
    },
  },
  {
    name: "calls need toolConfig",
    source: "https://github.com/patriceckhart/zot/pull/18",
    check: ({ body }) =>
      !body.toolConfig?.tools.length &&
      blocksIn(body).some(({ toolUse, toolResult }) => toolUse ?? toolResult) &&
      "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
  },
  {
    name: "calls and results in turn",
    // That `input` must be an object is an assumption.
    source: "https://github.com/zeroclaw-labs/zeroclaw/pull/1476, https://github.com/OpenHands/OpenHands/issues/4912",
    check({ body }) {
      const malformed = blocksIn(body).find(({ toolUse }) => toolUse && toolUse.input?.constructor !== Object);
      if (malformed)
        return `The format of the value at ${malformed.path}.toolUse.input is invalid. Provide a json object for the field and try again.`;
      for (const [at, { content }] of body.messages.entries()) {
        const asked = body.messages[at - 1]?.content.flatMap(({ toolUse }) => toolUse?.toolUseId ?? []) ?? [];
        const answered = content.flatMap(({ toolResult }) => toolResult?.toolUseId ?? []);
        const missing = asked.filter((id) => !answered.includes(id));
        if (missing.length > 0)
          return `Expected toolResult blocks at messages.${at}.content for the following Ids: ${missing.join(", ")}`;
        if (answered.length > asked.length)
          return `The number of toolResult blocks at messages.${at}.content exceeds the number of toolUse blocks of previous turn.`;
      }
    },
  },
  {
    name: "no text beside calls or results",
    // The reports name Meta's models, and say that others do the same. That Mistral's do is an assumption.
    source:
      "https://github.com/langchain-ai/langchain-aws/pull/274, https://github.com/strands-agents/harness-sdk/issues/1223",
    check({ body, model }) {
      if (model.maker !== "meta" && model.maker !== "mistral") return;
      for (const [at, { role, content }] of body.messages.entries()) {
        if (content.some(({ text }) => text) && content.some(({ toolUse, toolResult }) => toolUse ?? toolResult))
          return `messages.${at}.content: Conversation blocks and tool ${role === "user" ? "result" : "use"} blocks cannot be provided in the same turn.`;
      }
    },
  },
  {
    name: "what the model can read",
    // The report is of signatures. The refusals of tools and images are assumptions.
    source: "https://github.com/earendil-works/pi/issues/686",
    check({ body, request, model }) {
      if (request.tools.length > 0 && !model.callsTools) return "This model doesn't support tool use.";
      if (request.images.length > 0 && !model.seesImages)
        return "This model doesn't support the image content block that you provided. Update the content block and try again.";
      const isSigned = blocksIn(body).some(({ reasoningContent }) => reasoningContent?.reasoningText?.signature);
      if (isSigned && model.maker !== "anthropic")
        return "This model doesn't support the reasoningContent.reasoningText.signature field. Remove reasoningContent.reasoningText.signature and try again.";
      return refuseImages(request.images);
    },
  },
  {
    name: "cache points only where the model takes them",
    source: `${GUIDE}/prompt-caching.html, https://github.com/danny-avila/LibreChat/issues/13838, https://github.com/BerriAI/litellm/pull/39210, https://github.com/earendil-works/pi/pull/1570, https://github.com/aws-samples/bedrock-engineer/pull/71`,
    check({ body, model }) {
      const [blocks, tools] = [blocksIn(body), body.toolConfig?.tools ?? []];
      const points = [...tools, ...(body.system ?? []), ...blocks].flatMap(({ cachePoint }) => cachePoint ?? []);
      const isForAnHour = points.some(({ ttl }) => ttl === "1h");
      if (isForAnHour && isEarlyClaude(model))
        return "The model returned the following errors: system.0.cache_control.ephemeral.ttl: Extra inputs are not permitted";
      if (model.maker === "anthropic" || points.length === 0) return;
      if (model.maker !== "amazon")
        return {
          status: 403,
          message:
            "You invoked an unsupported model or your request did not allow prompt caching. See the documentation for more information.",
        };
      if (isForAnHour) return "Extended TTL prompt caching is only supported for Anthropic models";
      const afterTool = blocks.find(
        ({ toolUse, toolResult }, index) => (toolUse ?? toolResult) && blocks[index + 1]?.cachePoint,
      );
      const path = tools.some(({ cachePoint }) => cachePoint) ? "toolConfig.tools.0" : afterTool?.path;
      return (
        path &&
        `Malformed input request: #/${path.replaceAll(".", "/")}: extraneous key [cachePoint] is not permitted, please reformat your input and try again.`
      );
    },
  },
  {
    name: "Nova's own fields",
    // That other fields are refused is an assumption.
    source: "https://github.com/UKGovernmentBEIS/inspect_ai/issues/3767, https://github.com/maximhq/bifrost/pull/1116",
    check({ body, model }) {
      if (model.maker !== "amazon") return;
      const { reasoningConfig, ...fields } = body.additionalModelRequestFields ?? {};
      const extra =
        reasoningConfig && model.thinking === "none"
          ? "reasoningConfig"
          : Object.keys(fields).find((key) => key !== "inferenceConfig");
      if (extra)
        return `Malformed input request: #: extraneous key [${extra}] is not permitted, please reformat your input and try again.`;
      const { type, maxReasoningEffort: effort = "low" } = reasoningConfig ?? {};
      if (!["low", "medium", "high"].includes(effort))
        return `Malformed input request: #/reasoningConfig/maxReasoningEffort: ${effort} is not a valid enum value, please reformat your input and try again.`;
      const [setting] = Object.keys(body.inferenceConfig ?? {}).filter((key) => key !== "stopSequences");
      return (
        type === "enabled" &&
        effort === "high" &&
        setting &&
        `\`${setting}\` must be unset when reasoningConfig type is 'enabled' and maxReasoningEffort is 'high'`
      );
    },
  },
  {
    name: "output limit",
    source: "https://github.com/aws-samples/bedrock-access-gateway/issues/41",
    check: ({ request: { maxOutputTokens = 0 }, model: { outputLimit } }) =>
      maxOutputTokens > outputLimit &&
      `The maximum tokens you requested exceeds the model limit of ${outputLimit}. Try again with a maximum tokens value that is lower than ${outputLimit}.`,
  },
  {
    name: "window",
    source: "https://github.com/continuedev/continue/issues/9592",
    check: ({ inputTokens, model }) => inputTokens > model.window && "Input is too long for requested model.",
  },
];

function behindBedrock({ check, ...rule }: Rule<MessagesBody>): Rule<ConverseBody> {
  return {
    ...rule,
    check(call) {
      const refusal = call.model.maker === "anthropic" && check(claudeCall(call));
      return typeof refusal === "string" ? `The model returned the following errors: ${refusal}` : refusal;
    },
  };
}

export function converseRoute(now: () => number, rules: Rule<ConverseBody>[]): CallRoute<ConverseBody> {
  const cache = markedCache(now);
  return {
    path: /^\/model\/(?<model>[^/]+)\/converse(?<stream>-stream)?$/,
    protocol: converseProtocol,
    rules: [...rules, ...RULES, ...[fieldsRule(["anthropic_beta"]), ...CLAUDE_RULES].map(behindBedrock)],
    cache(call) {
      const counts = cache(call.model.name, cacheParts(claudeCall(call)), minimumCached(call));
      if (call.model.maker === "anthropic") return counts;
      const cacheReadTokens = Math.min(counts.cacheReadTokens ?? 0, MAX_NOVA_CACHED);
      return {
        cacheReadTokens,
        cacheWriteTokens: Math.min(counts.cacheWriteTokens ?? 0, MAX_NOVA_CACHED - cacheReadTokens),
      };
    },
    thinks: (call) =>
      isThinkingOn(claudeCall(call).body, call.model) ||
      call.body.additionalModelRequestFields?.reasoningConfig?.type === "enabled",
  };
}
