import type { ReplyTurn, Turn } from "@/server/core/agents/turn";
import { INSTALL_FOLDERS } from "@/server/core/ecosystems";
import { findSecrets } from "@/server/core/secrets/find-secrets";
import { mapText } from "@/server/core/secrets/map-text";
import { AGENT_MARK, markIdsIn } from "@/server/core/secrets/marks";
import { hideFromAgent, isReasoning } from "@/server/platform/log/hide-from-agent";
import { redactorOf } from "@/server/platform/log/redact";
import type { Session } from "@/workers/agent/session";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

type Parts = ReplyTurn["parts"];

/** Text that means the same to a shell however it is quoted. */
const SHELL_SAFE = /^[\w@%+=:,./-]+$/;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const SKIPPED = [".git", ...INSTALL_FOLDERS].map((folder) => `--exclude-dir=${folder}`).join(" ");
const FIND_MARKED_FILES = `grep -rlIZF ${SKIPPED} -e '[redacted:m' .`;

function putBack(text: string, originalOf: (id: string) => string | undefined): string {
  return text.replace(AGENT_MARK, (mark, id: string) => originalOf(id) ?? mark);
}

async function restoreFiles(workspace: Workspace, originals: Map<string, string>): Promise<void> {
  const { output } = await workspace.exec({ command: FIND_MARKED_FILES, timeoutMs: 60_000 });
  for (const path of output.split("\0").slice(0, -1)) {
    // One character a byte, so that the rest of the file stays as it is.
    const before = (await workspace.readFile(path, MAX_FILE_BYTES)).toString("latin1");
    const after = putBack(before, (id) =>
      originals.has(id) ? Buffer.from(originals.get(id) as string).toString("latin1") : undefined,
    );
    if (after !== before) await workspace.writeFile(path, Buffer.from(after, "latin1"));
  }
}

/**
 * The session of an agent that sees a mark in place of each secret, and may write the mark to mean the secret. Its
 * tools, its journal and the factory's decisions have the text as it is.
 */
export function keepSecrets(stream: string, session: Session): Session {
  const { host, attendant, harness } = session;
  const marks = new Map<string, string>();
  const turns: Turn[] = [...host.history];
  /** Whether the last reply has marks that a command, or an outside agent's own tool, may put into files. */
  let mayWriteMarks =
    markIdsIn(
      turns.findLast(({ kind }) => kind === "reply"),
      AGENT_MARK,
    ).length > 0;

  /** The originals by their marks' ids, without any key or password that the sandbox was never given. */
  async function readOriginals(): Promise<Map<string, string>> {
    await hideFromAgent(turns, stream, marks);
    const { withheld } = (await redactorOf(stream)).known;
    const isAllowed = (text: string): boolean =>
      findSecrets(text, withheld).length === 0 ||
      turns.some((turn) => turn.kind === "result" && turn.output.includes(text));
    return new Map([...marks].filter(([text]) => isAllowed(text)).map(([text, id]) => [id, text]));
  }

  async function restore(parts: Parts): Promise<Parts> {
    mayWriteMarks = false;
    if (markIdsIn(parts, AGENT_MARK).length === 0) return parts;
    const originals = await readOriginals();
    const restored = parts.map((part) => {
      const isCommand = part.type === "call" && part.tool === "bash";
      const fits = (text = ""): string | undefined =>
        text && (!isCommand || SHELL_SAFE.test(text)) ? text : undefined;
      return mapText(part, (text) => putBack(text, (id) => fits(originals.get(id))), isReasoning);
    });
    const calls = (harness ? parts : restored).filter(({ type }) => type === "call");
    mayWriteMarks = markIdsIn(calls, AGENT_MARK).length > 0;
    return restored;
  }

  return {
    ...session,
    model: { ...session.model, secrets: { hide: (request) => hideFromAgent(request, stream, marks), restore } },
    attendant: attendant && {
      ...attendant,
      async nextReply(known) {
        const reply = await attendant.nextReply(known);
        return { ...reply, parts: await restore(reply.parts) };
      },
    },
    host: {
      ...host,
      recordPrompt(turn) {
        turns.push(turn);
        return host.recordPrompt(turn);
      },
      async recordResult(turn, mayHaveWritten) {
        turns.push(turn);
        if (mayHaveWritten && mayWriteMarks) await restoreFiles(await session.workspace(), await readOriginals());
        return host.recordResult(turn, mayHaveWritten);
      },
    },
  };
}
