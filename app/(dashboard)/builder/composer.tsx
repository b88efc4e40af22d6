import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { ErrorCallout } from "@/app/_ui/callout";
import { Textarea } from "@/app/_ui/inputs";

interface ComposerProps {
  chatId: string;
  busy: boolean;
  onAnswer(answer: Outputs["chats"]["send"]): void;
}

export function Composer({ chatId, busy, onAnswer }: ComposerProps): ReactNode {
  const [text, setText] = useState("");
  const stop = useMutation(trpc.chats.stop.mutationOptions());
  const send = useMutation(
    trpc.chats.send.mutationOptions({
      meta: { inlineError: true },
      onSuccess(answer, sent) {
        setText((now) => (now === sent.text ? "" : now));
        onAnswer(answer);
      },
    }),
  );
  function submit(event: { preventDefault(): void }): void {
    event.preventDefault();
    if (text.trim() && !send.isPending) send.mutate({ chatId: chatId || null, text });
  }
  return (
    <form onSubmit={submit} className="mx-auto grid w-full max-w-3xl gap-2 px-4 pb-4">
      <ErrorCallout error={send.error} />
      <div className="flex items-end gap-2">
        <Textarea
          aria-label="Message"
          placeholder="Describe an agent, or type /help"
          autoFocus
          dir="auto"
          rows={2}
          value={text}
          onValue={setText}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && submit(event)
          }
          className="field-sizing-content max-h-48 min-h-14 resize-none"
        />
        {busy ? (
          <Button key="stop" icon={Square} loading={stop.isPending} onClick={() => stop.mutate({ chatId })}>
            Stop
          </Button>
        ) : (
          <Button key="send" type="submit" variant="primary" icon={ArrowUp} loading={send.isPending}>
            Send
          </Button>
        )}
      </div>
    </form>
  );
}
