import type { ModelEntry } from "../catalogue";
import { markedCache } from "../marked-cache";
import { messagesProtocol } from "../messages-protocol";
import type { CallRoute, Rule } from "../provider-server";
import { cacheParts, minimumCached } from "./claude-cache";
import { CLAUDE_RULES } from "./claude-rules";
import type { MessagesBody } from "./messages-body";
import { schemaProblem } from "./messages-schema";
import { isThinkingOn } from "./thinking";

/** The Claude models of a cloud, under its way of naming them. */
export function cloudClaudes(nameOf: (name: string) => string): ModelEntry[] {
  const strong = { window: 1_000_000, outputLimit: 128_000, thinking: "effort", alwaysThinks: true } as const;
  return [
    { name: nameOf("claude-scripted"), maker: "anthropic" },
    { name: nameOf("claude-scripted-strong"), maker: "anthropic", released: "2026-05-01", ...strong },
  ];
}

export function fieldsRule(ownFields: string[]): Rule<MessagesBody> {
  return {
    name: "known fields",
    source: "@anthropic-ai/sdk, src/resources/messages/messages.ts",
    check({ body, incoming }) {
      const betas = [
        ...String(incoming.headers["anthropic-beta"] ?? "").split(/\s*,\s*/),
        ...(body.anthropic_beta ?? []),
      ];
      return schemaProblem(body, betas, ownFields);
    },
  };
}

/** The Messages API at `path`. `rules` are those of whoever serves it, and come first. */
export function claudeRoute(path: RegExp, now: () => number, rules: Rule<MessagesBody>[]): CallRoute<MessagesBody> {
  const cache = markedCache(now);
  return {
    path,
    protocol: messagesProtocol,
    rules: [...rules, ...CLAUDE_RULES],
    cache: (call) => cache(call.model.name, cacheParts(call), minimumCached(call)),
    thinks: ({ body, model }) => isThinkingOn(body, model),
  };
}
