import { thinkingBlock } from "../claude/thinking";
import { type Chunk, halves, objectIn, type Protocol, type Served, textOf } from "../protocol";
import type { ScriptedError, ScriptedMessage } from "../script";
import { awsLibraries } from "./aws-libraries";
import { asMessages, type ConverseBody } from "./converse-body";

const EXCEPTIONS: Record<number, string> = {
  400: "ValidationException",
  401: "UnrecognizedClientException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
  408: "ModelTimeoutException",
  424: "ModelStreamErrorException",
  429: "ThrottlingException",
  500: "InternalServerException",
};

export function exceptionOf({ status, code }: ScriptedError): string {
  return code ?? EXCEPTIONS[status] ?? "ServiceUnavailableException";
}

function readMessage({ role, content }: ConverseBody["messages"][number]): ScriptedMessage[] {
  if (role === "assistant") return [{ role, text: textOf(content) }];
  return content.flatMap(({ text, toolResult }): ScriptedMessage[] => {
    if (toolResult) return [{ role: "tool", text: textOf(toolResult.content), isError: toolResult.status === "error" }];
    return text === undefined ? [] : [{ role, text }];
  });
}

/** Only Claude signs. Nova hides its text: https://docs.aws.amazon.com/nova/latest/nova2-userguide/reasoning-capabilities.html */
function reasoningText({ reasoning, call: { body, model } }: Served): { text: string; signature?: string } {
  if (model.maker !== "anthropic") return { text: model.maker === "amazon" ? "[REDACTED]" : reasoning };
  const { thinking, signature } = thinkingBlock(
    reasoning,
    asMessages(body as unknown as ConverseBody, model.outputLimit),
    model,
  );
  return { text: thinking, signature };
}

function blocks(served: Served): { start?: object; deltas: object[]; whole: object }[] {
  const { text, calls } = served;
  const thoughts = (served.reasoning ? [reasoningText(served)] : []).map((thought) => ({
    deltas: Object.entries(thought).flatMap(([key, value]) => (value ? [{ reasoningContent: { [key]: value } }] : [])),
    whole: { reasoningContent: { reasoningText: thought } },
  }));
  const prose = text ? [{ deltas: halves(text).map((part) => ({ text: part })), whole: { text } }] : [];
  const uses = calls.map(({ id, tool, json }) => ({
    start: { toolUse: { toolUseId: id, name: tool } },
    deltas: halves(json).map((input) => ({ toolUse: { input } })),
    whole: { toolUse: { toolUseId: id, name: tool, input: objectIn(json) ?? {} } },
  }));
  return [...thoughts, ...prose, ...uses];
}

function stopReason({ ending, calls }: Served): string {
  return {
    done: calls.length > 0 ? "tool_use" : "end_turn",
    "output limit": "max_tokens",
    refusal: "content_filtered",
  }[ending];
}

function metadata({ usage }: Served): object {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens = 0, outputTokens } = usage;
  const writes = [
    { ttl: "1h", inputTokens: hourCacheWriteTokens },
    { ttl: "5m", inputTokens: cacheWriteTokens - hourCacheWriteTokens },
  ];
  return {
    metrics: { latencyMs: 1 },
    usage: {
      inputTokens: inputTokens - cacheReadTokens - cacheWriteTokens,
      cacheReadInputTokens: cacheReadTokens,
      cacheWriteInputTokens: cacheWriteTokens,
      cacheDetails: writes.filter((write) => write.inputTokens > 0),
      outputTokens,
      totalTokens: inputTokens + outputTokens,
    },
  };
}

function error({ status, message }: ScriptedError): object {
  return { message: message ?? `Error ${status}` };
}

export const converseProtocol: Protocol = {
  name: "converse",
  streamType: "application/vnd.amazon.eventstream",
  read(body) {
    const { system, messages, toolConfig, inferenceConfig } = body as unknown as ConverseBody;
    return {
      system: textOf(system),
      messages: messages.flatMap(readMessage),
      tools: (toolConfig?.tools ?? []).flatMap(({ toolSpec }) => toolSpec?.name ?? []),
      maxOutputTokens: inferenceConfig?.maxTokens,
    };
  },
  whole: (served) => ({
    output: { message: { role: "assistant", content: blocks(served).map(({ whole }) => whole) } },
    stopReason: stopReason(served),
    ...metadata(served),
  }),
  stream(served) {
    const codec = new (awsLibraries().streams.EventStreamCodec)((bytes) => Buffer.from(bytes).toString(), Buffer.from);
    const header = (value: string): { type: "string"; value: string } => ({ type: "string", value });
    const frame = (type: string, fields: object, kind = "event"): Chunk =>
      codec.encode({
        headers: {
          ":message-type": header(kind),
          [`:${kind}-type`]: header(type),
          ":content-type": header("application/json"),
        },
        body: Buffer.from(JSON.stringify(fields)),
      });
    const { failure } = served;
    return {
      opening: [
        frame("messageStart", { role: "assistant" }),
        ...blocks(served).flatMap(({ start, deltas }, contentBlockIndex) => [
          ...(start ? [frame("contentBlockStart", { contentBlockIndex, start })] : []),
          ...deltas.map((delta) => frame("contentBlockDelta", { contentBlockIndex, delta })),
          frame("contentBlockStop", { contentBlockIndex }),
        ]),
      ],
      closing: failure
        ? [
            frame(
              exceptionOf(failure).replace(/^./, (first) => first.toLowerCase()),
              error(failure),
              "exception",
            ),
          ]
        : [frame("messageStop", { stopReason: stopReason(served) }), frame("metadata", metadata(served))],
    };
  },
  error,
};
