import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { wireSchema } from "../model/wire-schema";
import type { ToolResult, ToolSpec } from "../tools/tool";
import { MCP_SERVER } from "./wire-request";

/** Answers one MCP request. There are no sessions, so each request gets its own server. */
export async function serveTools(options: {
  request: IncomingMessage;
  response: ServerResponse;
  message: unknown;
  specs: ToolSpec[];
  seesImages: boolean;
  call(call: { name: string; input: unknown }): Promise<ToolResult>;
}): Promise<void> {
  const server = new Server({ name: MCP_SERVER, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: options.specs.map(({ name, description, schema }) => ({
      name,
      description,
      inputSchema: wireSchema(schema),
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { output, isError, images = [] } = await options.call({ name: params.name, input: params.arguments ?? {} });
    const shown = options.seesImages ? images : [];
    const pictures = shown.map(({ base64 }) => ({ type: "image", data: base64, mimeType: "image/png" }));
    return { content: [{ type: "text", text: output }, ...pictures], isError };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  options.response.once("close", () => server.close());
  await server.connect(transport);
  await transport.handleRequest(options.request, options.response, options.message);
}
