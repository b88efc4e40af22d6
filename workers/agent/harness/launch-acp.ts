import { Duplex } from "node:stream";
import { client, methods, type NewSessionRequest, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import type { Harness } from "@/server/core/agents/harness";
import { messageOf } from "@/server/core/errors";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { execAgent, type Launch, withInstructions } from "./launch";
import { MCP_SERVER } from "./wire-request";

/** A workspace has no two-way pipe, so this listens on a port, prints it, and gives the connection to the agent. */
const BRIDGE = `use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1) or die "listen: $!";
$| = 1; print $server->sockport, "\\n";
my $peer = $server->accept or die "accept: $!";
open STDIN, "<&", $peer; open STDOUT, ">&", $peer;
exec "bash", "-c", delete $ENV{AGENT_COMMAND};`;

async function converse(launch: Launch, socket: Duplex): Promise<void> {
  const { readable, writable } = Duplex.toWeb(socket);
  const stream = ndJsonStream(writable as WritableStream<Uint8Array>, readable as ReadableStream<Uint8Array>);
  const { url, token } = launch.gateway;
  await client({ name: MCP_SERVER })
    // The sandbox is the limit, so the agent may do whatever it can there.
    .onRequest(methods.client.session.requestPermission, ({ params }) => {
      const option = params.options.find(({ kind }) => kind.startsWith("allow"));
      return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
    })
    .onNotification(methods.client.session.update, () => {})
    .connectWith(stream, async (agent) => {
      const { agentCapabilities } = await agent.request(methods.agent.initialize, {
        protocolVersion: PROTOCOL_VERSION,
      });
      if (!agentCapabilities?.mcpCapabilities?.http) throw new Error("The agent must support MCP servers over HTTP.");
      const headers = [{ name: "authorization", value: `Bearer ${token}` }];
      const wanted: NewSessionRequest = {
        cwd: launch.workspace.root,
        mcpServers: [{ type: "http", name: MCP_SERVER, url: `${url}/mcp`, headers }],
      };
      const { sessionId } = await agent.request(methods.agent.session.new, wanted);
      const prompt = [{ type: "text" as const, text: withInstructions(launch) }];
      await agent.request(methods.agent.session.prompt, { sessionId, prompt });
    });
}

/** Starts any Agent Client Protocol agent, and gives it one prompt. */
export async function launchAcp(launch: Launch, harness: Extract<Harness, { kind: "acp" }>): Promise<ExecResult> {
  const finished = new AbortController();
  let log = "";
  let socket: Duplex | undefined;
  let isConnecting = false;
  const talk = async (port: number): Promise<void> => {
    isConnecting = true;
    try {
      socket = await launch.workspace.connect(port);
      await converse(launch, socket);
      finished.abort();
    } catch (error) {
      log += `\n${messageOf(error)}\n`;
      // An agent that is failing gets a moment to say why.
      setTimeout(() => finished.abort(), 1_000).unref();
    }
  };
  const running = execAgent(
    { ...launch, signal: AbortSignal.any([launch.signal, finished.signal]) },
    {
      command: 'exec perl -e "$BRIDGE"',
      env: { ...harness.env, BRIDGE, AGENT_COMMAND: harness.command },
      onOutput(text, stream) {
        if (stream === "stderr") log = (log + text).slice(-4_000);
        else if (!isConnecting) void talk(Number(text));
      },
    },
  );
  try {
    return { ...(await running), output: log };
  } catch (error) {
    if (!finished.signal.aborted) throw error;
    return { exitCode: 0, output: log, stoppedBy: null };
  } finally {
    socket?.destroy();
  }
}
