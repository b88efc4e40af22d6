import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { mcpImage } from "@/server/core/agents/turn";
import type { ToolResult } from "../tools/tool";
import type { HarnessRun } from "./follow-agent";
import { MCP_SERVER } from "./wire-request";

/** Answers one MCP request. There are no sessions, so each request gets its own server. */
export async function serveTools(
  { toolbox }: Pick<HarnessRun<unknown>, "toolbox">,
  { request, response, message }: { request: IncomingMessage; response: ServerResponse; message: unknown },
  call: (name: string, input: unknown) => Promise<ToolResult>,
): Promise<void> {
  const server = new Server({ name: MCP_SERVER, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolbox.tools }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { output, isError, images = [] } = await call(params.name, params.arguments ?? {});
    return { content: [{ type: "text", text: output }, ...images.map(mcpImage)], isError };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.once("close", () => server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, message);
}
