import type { ToolCall, Turn } from "@/server/core/agents/turn";
import type { RunEventData } from "@/server/core/run/events";
import type { PreviewPart, TurnPreview } from "./live-run";

const PROSE_LENGTH = 4_000;
const LINE_LENGTH = 240;

function clip(text: string, length = LINE_LENGTH): Pick<PreviewPart, "text" | "cut"> {
  return { text: text.slice(0, length), cut: text.length > length };
}

/** The argument that says most about a call. */
function gistOf({ tool, input }: ToolCall): string {
  const { command, pattern, path, summary, reason, evidence, ...rest } = Object(input) as Record<string, unknown>;
  if (tool === "browser")
    return [rest.action, rest.url, rest.target, rest.width, rest.text]
      .filter((value) => ["string", "number"].includes(typeof value))
      .join(" ");
  return [command, pattern, path, summary, reason, evidence].find((value) => typeof value === "string") ?? "";
}

function partsOf(turn: Turn): PreviewPart[] {
  switch (turn.kind) {
    case "prompt":
      // What is asked comes last, after the material.
      return [{ type: "prompt", ...clip(turn.text.slice(turn.text.trimEnd().lastIndexOf("\n") + 1)) }];
    case "compaction":
      return [{ type: "compaction", ...clip(turn.summary) }];
    case "result": {
      const { tool, callId, isError, output, images } = turn;
      return [{ type: "result", tool, callId, isError, images: images?.length || undefined, ...clip(output) }];
    }
    case "reply":
      return turn.parts.map((part) =>
        part.type === "call"
          ? { type: "call", tool: part.tool, callId: part.id, ...clip(gistOf(part)) }
          : { type: part.type, ...clip(part.text, part.type === "text" ? PROSE_LENGTH : LINE_LENGTH) },
      );
  }
}

export function previewTurn({ seq, at, data }: { seq: number; at: Date | number; data: unknown }): TurnPreview {
  const { thread, turn } = data as RunEventData["turn"];
  return { seq, at: Number(at), thread, parts: partsOf(turn) };
}
