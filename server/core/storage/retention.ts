import { z } from "zod";
import type { Turn } from "@/server/core/agents/turn";

const RANGE = "Keep it for a whole number of days, from 1 to 3,650, or for ever.";
const days = z.int(RANGE).min(1, RANGE).max(3_650, RANGE).nullable();

/** For how many days after a run's end each kind of bulk is kept; null is for ever. */
export const retentionSchema = z.object({
  gateOutput: days,
  toolOutput: days,
  transcripts: days,
  checkpoints: days,
  attachments: days,
});
export type Retention = z.infer<typeof retentionSchema>;
export type Bulk = keyof Retention;

export const RETENTION = {
  key: "retention",
  what: "the retention",
  // By default only checkpoints go, and of those only the ones that a later commit has replaced.
  schema: retentionSchema
    // A setting that was saved by 0.1.0 does not name attachments.
    .extend({ attachments: days.default(null) })
    .default({ gateOutput: null, toolOutput: null, transcripts: null, checkpoints: 7, attachments: null }),
};

export const BULK: Record<Bulk, { name: string; holds: string }> = {
  gateOutput: { name: "Gate output", holds: "The logs of gates. Results, failures and screenshots stay." },
  toolOutput: { name: "Tool output", holds: "What agents' tools answered." },
  transcripts: { name: "Transcripts", holds: "Prompts, replies and tool output." },
  checkpoints: { name: "Checkpoints", holds: "Mid-attempt commits. The last of each attempt stays." },
  attachments: { name: "Attachments", holds: "Images and files that came with briefs and comments." },
};
export const BULKS = Object.keys(BULK) as Bulk[];

export const EXPIRED = "[This text has expired under the retention setting.]";

/** What is left of a turn: that it happened, and which tools it called. */
export function expireTurn(turn: Turn): Turn {
  switch (turn.kind) {
    case "prompt":
      return { kind: "prompt", id: turn.id, text: EXPIRED };
    case "compaction":
      return { ...turn, summary: EXPIRED };
    case "result":
      return { ...turn, output: EXPIRED, images: undefined };
    case "reply": {
      const calls = turn.parts.flatMap((part) =>
        part.type === "call" ? [{ type: part.type, id: part.id, tool: part.tool, input: {} }] : [],
      );
      return { ...turn, parts: [{ type: "text", text: EXPIRED }, ...calls], rejected: turn.rejected && EXPIRED };
    }
  }
}
