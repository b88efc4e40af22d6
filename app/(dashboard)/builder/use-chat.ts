import { skipToken } from "@tanstack/react-query";
import { useSubscription } from "@trpc/tanstack-react-query";
import { useState } from "react";
import { leaveIfSignedOut, trpc } from "@/app/_lib/trpc";
import { usePageVisible } from "@/app/_lib/use-page-visible";
import type { ChatUpdate } from "@/server/core/chat/transcript";

/** A new connection sends every entry again. */
function merge(known: ChatUpdate | null, { entries, standing, text }: ChatUpdate): ChatUpdate {
  const earlier = known?.entries ?? [];
  const sameCall = known?.standing.busy?.call === standing.busy?.call;
  return {
    entries: [...earlier, ...entries.filter(({ index }) => index >= earlier.length)],
    standing,
    text: (sameCall ? (known?.text ?? "") : "") + text,
  };
}

/** All of a conversation so far; its `text` is the reply that is being written. */
export function useChat(chatId: string): {
  chat: ChatUpdate | null;
  error: { message: string } | null;
  retry: () => void;
} {
  const [known, setKnown] = useState<{ chatId: string; chat: ChatUpdate }>();
  const visible = usePageVisible();
  const { error, status, reset } = useSubscription(
    trpc.chats.watch.subscriptionOptions(chatId && visible ? { chatId } : skipToken, {
      onData: (update) =>
        setKnown((now) => ({ chatId, chat: merge(now?.chatId === chatId ? now.chat : null, update) })),
      onError: leaveIfSignedOut,
    }),
  );
  return {
    chat: known?.chatId === chatId ? known.chat : null,
    error: status === "error" ? error : null,
    retry: reset,
  };
}
