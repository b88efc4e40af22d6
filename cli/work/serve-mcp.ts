import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { withClient } from "../runs/client";
import { createMcpServer } from "./mcp-server";

/** Serves on standard input and output until the agent closes them. */
export function serveMcp(options: { yes?: boolean }): Promise<void> {
  return withClient({ worker: true }, async (client) => {
    const server = createMcpServer(client, options);
    await Promise.all([once(process.stdin, "end"), server.connect(new StdioServerTransport())]);
    await server.close();
  });
}
