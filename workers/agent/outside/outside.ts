import type { McpServer } from "@/server/core/outside/outside-settings";
import type { McpUse } from "@/server/core/outside/shared-servers";

export interface ServerAccess extends McpServer {
  credential?: string;
  /** Set while the workspace opens, if `install` fails. */
  installFailure?: string;
}

/** What an admin lets one role reach beyond its sandbox. */
export interface Outside {
  servers: ServerAccess[];
  docsHosts: string[];
  /** The project's secret variables, which no call may carry out of the sandbox. */
  secrets: string[];
  /** Is awaited before the agent learns anything of the server, and before each call. */
  onUse(server: ServerAccess, how: McpUse["how"]): Promise<void>;
}
