import { styleText } from "node:util";
import { diffLines } from "diff";
import type { Card } from "@/server/core/chat/chat";
import { cardFacts, cardTitle } from "@/server/core/chat/describe";
import type { ChatEntry, ChatUpdate } from "@/server/core/chat/transcript";
import { indent, plain } from "../runs/terminal";

type Style = Parameters<typeof styleText>[0];

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, plain(text)) : plain(text);
}

function linesOf(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

function drawCard(card: Card): string {
  const facts = cardFacts(card).map(([label, value]) => plain(`${label}: ${value}`));
  const body =
    card.kind === "run"
      ? ["Prompt:", ...linesOf(indent(plain(card.prompt)))]
      : diffLines(card.before, card.text).flatMap(({ value, added, removed }) =>
          linesOf(value).map((line) =>
            added ? paint("green", `+ ${line}`) : removed ? paint("red", `- ${line}`) : plain(`  ${line}`),
          ),
        );
  return ["", `┌ ${paint("bold", cardTitle(card))}`, ...[...facts, ...body].map((line) => `│ ${line}`), "└"].join("\n");
}

function draw(entry: Exclude<ChatEntry, { kind: "reply" }>): string {
  if (entry.kind === "card") return drawCard(entry.card);
  if (entry.kind === "message") return `\n${paint("bold", indent(entry.text, "> "))}`;
  if (entry.kind === "call") return paint("cyan", indent(entry.text));
  if (entry.kind === "result") return paint("dim", indent(entry.text, "    "));
  return paint(entry.kind === "problem" ? "red" : "dim", entry.text);
}

/** Prints a conversation as it grows. Everything that a model or a person wrote passes `plain`. */
export class Screen {
  private printed = 0;
  private streamed: { call: string | null; text: string } | null = null;
  private cardInView: number | null = null;
  private delay: string | null = null;
  /** A message that is on the screen already, as it was typed. */
  typed: string | null = null;
  /** Whether the latest message was followed by a problem. */
  failed = false;

  show({ entries, standing: { busy, card }, text }: ChatUpdate): void {
    for (const entry of entries.filter(({ index }) => index >= this.printed)) {
      this.printed = entry.index + 1;
      if (entry.kind === "message" || entry.kind === "problem") this.failed = entry.kind === "problem";
      if (entry.kind === "card") this.cardInView = entry.card.id;
      if (entry.kind === "reply") this.finishReply(entry);
      else if (entry.kind === "message" && entry.text === this.typed) this.typed = null;
      else this.print(draw(entry));
    }
    if (card && card.id !== this.cardInView) this.print(drawCard(card));
    this.cardInView = card?.id ?? null;
    if (this.streamed?.call !== busy?.call) this.endLine();
    if (busy?.delay && busy.delay !== this.delay) this.print(paint("dim", `Waiting: ${busy.delay}`));
    this.delay = busy?.delay ?? null;
    if (busy && text) this.stream(busy, text);
  }

  /** A card that still waits is drawn again. */
  clear(): void {
    console.clear();
    this.cardInView = null;
  }

  print(text: string): void {
    this.endLine();
    console.log(text);
  }

  private stream({ speaker, call }: { speaker: string; call: string | null }, text: string): void {
    if (!this.streamed) console.log(`\n${paint(["bold", "magenta"], speaker)}`);
    this.streamed = { call, text: (this.streamed?.text ?? "") + text };
    process.stdout.write(plain(text));
  }

  /** Prints the rest, or all of it again if some was missed. */
  private finishReply({ speaker, text }: { speaker: string; text: string }): void {
    if (!text.startsWith(this.streamed?.text ?? "")) this.endLine();
    this.stream({ speaker, call: null }, text.slice(this.streamed?.text.length));
    this.endLine();
  }

  private endLine(): void {
    if (this.streamed && !this.streamed.text.endsWith("\n")) process.stdout.write("\n");
    this.streamed = null;
  }
}
