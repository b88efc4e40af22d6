import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { version } from "@/package.json";
import { mcpImage } from "@/server/core/agents/turn";
import { type Client, withClient } from "../runs/client";
import { describeAnswer, describeNext, describeWork, parseWorkId } from "./describe-work";
import { drivingPrompt } from "./skills";
import { takeNext } from "./take-next";
import { fileBrief } from "./work";

const work = z.string().describe("The id that came with the work");
const input = z.record(z.string(), z.unknown()).describe("The tool's arguments, as its schema in the work says");

function say(text: string): CallToolResult {
  return { content: [{ type: "text", text }] };
}

/** Attended mode for one interactive agent. `yes` is the person's word that the plans of briefs filed here are signed. */
function createMcpServer(client: Client, { yes }: { yes?: boolean }): McpServer {
  const server = new McpServer({ name: "millwright", version });
  const ownContext = `connection-${randomUUID().slice(0, 8)}`;

  async function call(
    given: { work: string; tool?: string; input: object },
    { signal }: { signal: AbortSignal },
  ): Promise<CallToolResult> {
    const answer = await client.attended.useTool.mutate(
      { ...parseWorkId(given.work), tool: given.tool, input: given.input as never },
      { signal },
    );
    const images = (answer.images ?? []).map(mcpImage);
    return { content: [...say(describeAnswer(answer)).content, ...images], isError: answer.isError };
  }

  server.registerTool(
    "file_brief",
    {
      description: "Start a run from what the person asked for.",
      inputSchema: {
        repo: z.string().describe("The repository's path or URL"),
        brief: z
          .string()
          .describe("In Markdown. Images and files that it links to, under this server's folder, are attached"),
        follows: z.string().optional().describe("The id of a merged run that this brief follows up"),
      },
    },
    async ({ repo, brief, follows }) => say(`Filed run ${await fileBrief(client, { repo, yes, follows }, brief)}`),
  );
  server.registerTool(
    "next_work",
    {
      description:
        "Take the next piece of work, with its instructions, contract, articles and tools. Waits up to 30 seconds for one.",
      inputSchema: {
        runId: z.string().optional(),
        role: z.string().optional().describe("Take only this role's work"),
        context: z
          .string()
          .optional()
          .describe("Only for a sub-agent that has seen none of the planning or coding: a new name for it"),
        ownWork: z
          .boolean()
          .optional()
          .describe("Accept a review of your own work. The evidence report then says that it was not held out"),
      },
    },
    async ({ context = ownContext, ...filter }, { signal }) =>
      say(describeNext(await takeNext(client, { ...filter, context }, signal))),
  );
  server.registerTool(
    "read_work",
    {
      description: "Read again the instructions, contract, articles and tools of work that you hold.",
      inputSchema: { work },
      annotations: { readOnlyHint: true },
    },
    async (given) => say(describeWork(await client.attended.read.query(parseWorkId(given.work)))),
  );
  server.registerTool(
    "use_tool",
    {
      description: "Call one of the work's tools, such as read, edit, bash or give_up, in its sandbox.",
      inputSchema: { work, tool: z.string(), input },
    },
    call,
  );
  server.registerTool(
    "submit",
    { description: "Finish the work, by calling its submit_ tool.", inputSchema: { work, input } },
    call,
  );
  server.registerTool(
    "release_work",
    { description: "Put work back in the queue. What you did so far is kept.", inputSchema: { work } },
    async (given) => {
      await client.attended.release.mutate(parseWorkId(given.work));
      return say("Released.");
    },
  );
  server.registerTool(
    "verdict",
    {
      description: "Read what the gates and reviews have made of a run so far, and what waits for a person.",
      inputSchema: { runId: z.string() },
      annotations: { readOnlyHint: true },
    },
    async (given) => say(JSON.stringify(await client.attended.verdict.query(given), null, 2)),
  );
  server.registerPrompt(
    "build",
    {
      description: "Take a brief to a reviewed branch.",
      argsSchema: { brief: z.string().describe("What to build, or a run's id") },
    },
    ({ brief }) => ({
      messages: [{ role: "user", content: { type: "text", text: `${drivingPrompt()}\n# The brief\n\n${brief}` } }],
    }),
  );
  return server;
}

/** Serves on standard input and output until the agent closes them. */
export function serveMcp(options: { yes?: boolean }): Promise<void> {
  return withClient({ worker: true }, async (client) => {
    const server = createMcpServer(client, options);
    await Promise.all([once(process.stdin, "end"), server.connect(new StdioServerTransport())]);
    await server.close();
  });
}
