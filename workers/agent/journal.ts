import type { CompactionTurn, PromptTurn, ReplyTurn, ToolCall, Turn } from "@/server/core/agents/turn";
import type { TokenUsage } from "@/server/core/models/usage";
import { storable } from "@/server/core/text/storable";
import type { AgentHost, CallReservation } from "./agent-host";
import { liveTurns, promptIndex, systemOf, unansweredCalls } from "./conversation";
import { fitImages } from "./images/fit-images";
import type { Session } from "./session";
import type { AgentTask } from "./task";
import { failure, type ToolResult } from "./tools/tool";

/** The conversation, kept in step with the host's record of it. */
export class Journal {
  readonly turns: Turn[];

  constructor(private readonly host: AgentHost) {
    this.turns = [...host.history];
  }

  /** Adds the session's prompt, unless the conversation holds it already. */
  async begin({ promptId, agent }: Session, task: AgentTask<unknown>): Promise<void> {
    if (promptIndex(this.turns, promptId) !== -1) return;
    await this.abandonCalls();
    const said = liveTurns(this.turns, promptId).flatMap((turn) => (turn.kind === "prompt" ? turn.text : []));
    // A piece's first line names it, and only its latest wording counts.
    const latest = (piece: string): string =>
      said.findLast((text) => text.includes(piece.split("\n", 1)[0] ?? "")) ?? "";
    const news = task.material.filter((piece) => !latest(piece).includes(storable(piece)));
    const heading = said.length > 0 && news.length > 0 ? ["This is new, or replaces what you were given before:"] : [];
    const text = [...heading, ...news, task.request].join("\n\n");
    const hasInstructions = systemOf(this.turns) === agent.instructions;
    await this.prompt(promptId, text, hasInstructions ? {} : { system: agent.instructions });
  }

  /** Adds the messages that have come since the last look, and says whether there was any. */
  async addMessages(hasEnded: boolean): Promise<boolean> {
    const before = this.turns.length;
    const due = this.host.messages().filter(({ isNotice }) => !(isNotice && hasEnded));
    for (const { id, text } of due) await this.prompt(id, text, { isMessage: true });
    return this.turns.length > before;
  }

  /** Fails each call that has no result yet. */
  async abandonCalls(reason = "The work was interrupted, and this call has no result."): Promise<void> {
    for (const call of unansweredCalls(this.turns)) await this.result(call, failure(reason));
  }

  /** Does nothing if the conversation holds this id. */
  async prompt(id: string, text: string, more: Pick<PromptTurn, "system" | "isMessage"> = {}): Promise<void> {
    if (promptIndex(this.turns, id) !== -1) return;
    const turn = { kind: "prompt", id, text: storable(text), ...more } as const;
    await this.host.recordPrompt(turn);
    this.turns.push(turn);
  }

  async result({ id, tool }: ToolCall, { output, isError = false, images, mayHaveWritten }: ToolResult): Promise<void> {
    const fitted = await fitImages({ kind: "result", callId: id, tool, output, isError, images }, this.turns);
    const turn = { ...fitted, output: storable(fitted.output) };
    await this.host.recordResult(turn, mayHaveWritten ?? false);
    this.turns.push(turn);
  }

  async settle(
    reservation: CallReservation,
    usage: TokenUsage | null,
    turn: ReplyTurn | CompactionTurn | null,
  ): Promise<void> {
    await this.host.settle(reservation, usage, turn);
    if (turn) this.turns.push(turn);
  }
}
