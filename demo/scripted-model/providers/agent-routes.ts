import { messagesProtocol } from "../messages-protocol";
import type { CallRoute, ImitatedProvider } from "../provider-server";
import { responsesProtocol } from "../responses-protocol";

interface AgentPaths {
  messages: RegExp;
  responses?: RegExp;
  /** Its Messages API takes the key as Anthropic's does, in `x-api-key`. */
  takesAnthropicKey?: true;
}

/**
 * Adds the APIs that a provider serves for Claude Code and Codex. Only the path and the credential are checked, as
 * these vendors mostly ignore the fields that they lack.
 */
export function withAgentRoutes(provider: ImitatedProvider, paths: AgentPaths): ImitatedProvider {
  const { messages, responses, takesAnthropicKey } = paths;
  const routes: CallRoute[] = [
    { path: messages, protocol: messagesProtocol, rules: [], error: messagesProtocol.error },
  ];
  if (responses) routes.push({ path: responses, protocol: responsesProtocol, rules: [] });
  return {
    ...provider,
    open(site) {
      const server = provider.open(site);
      return {
        ...server,
        calls: [...server.calls, ...routes],
        refuseCredential(incoming) {
          if (!takesAnthropicKey || !messages.test(incoming.path)) return server.refuseCredential(incoming);
          return incoming.headers["x-api-key"] === site.apiKey ? null : { status: 401, message: "invalid x-api-key" };
        },
      };
    },
  };
}
