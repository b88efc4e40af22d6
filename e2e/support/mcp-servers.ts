import { randomUUID } from "node:crypto";
import type { RequestListener } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type Tools = Record<string, (input: Record<string, unknown>) => CallToolResult | Promise<CallToolResult>>;

export const say = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

/** An MCP server on the official SDK, with sessions, that lists one tool a page. */
export function mcpHandler(tools: Tools): RequestListener & { sessions: Map<string, StreamableHTTPServerTransport> } {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const names = Object.keys(tools);
  const handler: RequestListener = async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(String(id))?.handleRequest(request, response) ?? void response.writeHead(404).end();
    const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      const name = names[at] as string;
      const inputSchema = { type: "object" as const, properties: { text: { type: "string" } } };
      const nextCursor = at + 1 < names.length ? String(at + 1) : undefined;
      return { tools: [{ name, description: `Does ${name}.`, inputSchema }], nextCursor };
    });
    server.setRequestHandler(
      CallToolRequestSchema,
      ({ params }) => tools[params.name]?.(params.arguments ?? {}) ?? say(""),
    );
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (closed) => void sessions.delete(closed),
    });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
  return Object.assign(handler, { sessions });
}

/** A server for standard input and output that needs only Node. It prints a banner, as many do. */
export const COMMAND_SERVER = `#!/usr/bin/env node
console.log("Listening.");
let calls = 0;
const tools = {
  count: () => "call " + ++calls + " in " + process.cwd(),
  crash: () => (require("node:fs").writeSync(2, "out of cheese"), process.exit(3)),
  flood: () => "x".repeat(21e6),
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "test", version: "1" } }),
    "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
    "tools/call": () => ({ content: [{ type: "text", text: tools[params.name]() }] }),
  }[method]?.();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
`;
