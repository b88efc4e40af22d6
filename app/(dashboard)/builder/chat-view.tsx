import { useQuery } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import { Row, RowsSection } from "@/app/_ui/rows";
import { EmptyState, ErrorState } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import { Verbatim } from "../_parts/text";
import { CardView } from "./card-view";
import { Composer } from "./composer";
import { EntryView, Reply } from "./entry-view";
import { useChat } from "./use-chat";

function Welcome(): ReactNode {
  const chats = useQuery(trpc.chats.list.queryOptions()).data ?? [];
  return (
    <>
      <EmptyState icon={MessagesSquare} title="Describe an agent">
        The builder drafts its AGENT.md and can try it in a sandbox. Nothing is saved or run until you approve it.
      </EmptyState>
      {chats.length > 0 && (
        <RowsSection title="Your conversations">
          {chats.map(({ id, title, updatedAt }) => (
            <Row key={id} href={`/builder?chat=${id}`} title={title}>
              <Time at={updatedAt} className="caption" />
            </Row>
          ))}
        </RowsSection>
      )}
    </>
  );
}

export function ChatView({ chatId, onOpen }: { chatId: string; onOpen(chatId: string): void }): ReactNode {
  const { chat, error, retry } = useChat(chatId);
  // What commands did to the view. It is not saved, and lasts until the conversation is left.
  const [local, setLocal] = useState<{ chatId: string; from: number; notice?: string }>();
  useEffect(() => setLocal((now) => (now?.chatId === chatId ? now : undefined)), [chatId]);
  const { scrollRef, contentRef, scrollToBottom } = useStickToBottom({ initial: "instant", resize: "instant" });
  const { from = 0, notice } = local?.chatId === chatId ? local : {};
  const { entries = [], standing, text = "" } = chat ?? {};
  const decisions = new Map(entries.flatMap((each) => (each.kind === "decision" ? [[each.card, each.decision]] : [])));
  // A card that still awaits a decision stays in view after /clear.
  const shown = entries.filter((each) => each.index >= from || (each.kind === "card" && !decisions.has(each.card.id)));

  function onAnswer(answer: Outputs["chats"]["send"]): void {
    const next = answer.chatId ?? "";
    setLocal({
      chatId: next,
      from: answer.view ? { clear: entries.length, open: 0 }[answer.view] : from,
      notice: answer.notice,
    });
    onOpen(next);
    void scrollToBottom("instant");
  }

  return (
    <>
      <div
        ref={scrollRef}
        role="log"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div ref={contentRef} className="mx-auto flex max-w-3xl flex-col gap-4 px-4 py-6">
          {!chatId && !notice && <Welcome />}
          {shown.map((entry) =>
            entry.kind === "card" ? (
              <CardView key={entry.index} chatId={chatId} card={entry.card} decision={decisions.get(entry.card.id)} />
            ) : (
              <EntryView key={entry.index} entry={entry} />
            ),
          )}
          {standing?.busy && (
            <div aria-busy>
              <Reply speaker={standing.busy.speaker} text={text}>
                {standing.busy.delay && <p className="caption">Waiting: {standing.busy.delay}</p>}
                <span aria-hidden className="mt-1 block h-3.5 w-1.5 animate-pulse rounded-xs bg-accent" />
              </Reply>
            </div>
          )}
          {notice && <Verbatim className="max-h-none">{notice}</Verbatim>}
          {error && <ErrorState error={error} retry={retry} />}
        </div>
      </div>
      <Composer chatId={chatId} busy={Boolean(standing?.busy)} onAnswer={onAnswer} />
    </>
  );
}
