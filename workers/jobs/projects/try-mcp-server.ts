import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { offerTools, type ToolOffer } from "@/server/core/outside/offer-tools";
import type { McpServer } from "@/server/core/outside/outside-settings";
import { mapText } from "@/server/core/secrets/map-text";
import { storable } from "@/server/core/text/storable";
import { redactText } from "@/server/platform/log/redact";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { readProject } from "@/server/projects/read-project";
import { readHead } from "@/workers/gates/check-repository";
import { emptyWorkspaceOptions } from "@/workers/jobs/context/empty-workspace";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { projectObstacle } from "@/workers/jobs/context/reach-project";
import { prepareServers } from "@/workers/jobs/roles/outside-for";
import { defineJob } from "@/workers/runtime/define-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

interface ServerTrial {
  /** Why agents would not get the server, or null. */
  problem: string | null;
  tools: { name: string; original: string; description: string }[];
  leftOut: Pick<ToolOffer["leftOut"][number], "original" | "reason">[];
}

/** A command starts as it would for an agent, on the head of the default branch. */
async function workspaceFor(projectId: string, { url }: McpServer): Promise<WorkspaceOptions> {
  if (url) return emptyWorkspaceOptions();
  const repository = await projectRepository(projectId);
  const { commit, settings } = await readHead(repository);
  return {
    ...(await projectEnvironment(projectId)),
    repository,
    commit,
    sharedCommit: commit,
    settings,
    access: "write",
  };
}

async function tryServer(projectId: string, saved: McpServer, signal: AbortSignal): Promise<ServerTrial> {
  const { connectTo } = await import("@/workers/agent/outside/mcp-connection");
  const {
    servers: [server = saved],
    workspace: options,
  } = await prepareServers(projectId, [saved], await workspaceFor(projectId, saved));
  let opened: Workspace | undefined;
  async function workspace(): Promise<Workspace> {
    opened ??= await openWorkspace({ ...options, signal });
    return opened;
  }
  const connection = connectTo(server, { workspace, signal });
  try {
    const listing = await connection.list();
    if ("problem" in listing) {
      const failed = opened?.setupFailure;
      const cause = failed ? `\nThe project's ${failed.step} failed:\n${failed.output.slice(-2_000)}` : "";
      return { problem: listing.problem + cause, tools: [], leftOut: [] };
    }
    const { tools, leftOut } = offerTools([{ ...saved, ...listing }]);
    const unchosen = listing.listed.filter(({ name }) => saved.tools && !saved.tools.includes(name));
    return {
      problem: null,
      tools: tools.map(({ name, original, description }) => ({ name, original, description })),
      leftOut: [
        ...leftOut,
        ...unchosen.map(({ name }) => ({ original: name, reason: "it is not among the chosen tools" })),
      ],
    };
  } finally {
    await connection.close();
    await opened?.close();
  }
}

/** Starts or reaches a saved server, and lists the tools that agents would get. It calls none of them. */
export const tryMcpServer = defineJob({
  payload: z.object({ projectId: z.string(), name: z.string() }),
  obstacle: projectObstacle,
  async run({ projectId, name }, { signal }): Promise<ServerTrial> {
    const saved = (await readProject(projectId)).settings.environment.mcpServers?.find((each) => each.name === name);
    if (!saved) throw new MillwrightError("not-found", `The project has no MCP server "${name}". Check the name.`);
    const secrets = await knownSecrets(projectId);
    return mapText(await tryServer(projectId, saved, signal), (text) => storable(redactText(text, secrets)));
  },
});
