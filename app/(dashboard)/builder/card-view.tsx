import { useMutation } from "@tanstack/react-query";
import { Check, FilePen, Play } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import type { Card, CardDecision } from "@/server/core/chat/chat";
import { cardFacts, cardTitle } from "@/server/core/chat/describe";
import { Facts, Verbatim } from "../_parts/text";
import { TextChanges } from "../_parts/text-changes";

const TONES = { approved: "success", declined: "neutral", stale: "warning" } as const;

export function CardView({
  chatId,
  card,
  decision,
}: {
  chatId: string;
  card: Card;
  decision?: CardDecision;
}): ReactNode {
  const decide = useMutation(trpc.chats.decide.mutationOptions());
  const answer = (approve: boolean): void => decide.mutate({ chatId, card: card.id, approve });
  const Icon = card.kind === "save" ? FilePen : Play;
  const facts = cardFacts(card);
  return (
    <section
      aria-label={cardTitle(card)}
      className={cn("min-w-0 divide-y overflow-hidden rounded-lg border bg-surface", !decision && "border-accent/60")}
    >
      <div className="flex items-center gap-2 bg-subtle px-3 py-2">
        <Icon className="text-muted" />
        <h2 className="wrap-anywhere min-w-0 flex-1 font-medium">{cardTitle(card)}</h2>
        {decision === "approved" && card.kind === "save" && (
          <Link href={`/agents/${card.name}`} className="link text-xs">
            Open
          </Link>
        )}
        {decision && <Badge tone={TONES[decision]}>{sentence(decision)}</Badge>}
      </div>
      {facts.length > 0 && <Facts facts={facts} className="px-3 py-2" />}
      {card.kind === "save" ? (
        <div>
          <TextChanges before={card.before} after={card.text} />
        </div>
      ) : (
        <div className="grid gap-1.5 px-3 py-2">
          <p className="text-muted">Prompt</p>
          <Verbatim className="max-h-none">{card.prompt}</Verbatim>
        </div>
      )}
      {!decision && (
        <div className="flex justify-end gap-2 px-3 py-2">
          <Button disabled={decide.isPending} onClick={() => answer(false)}>
            Decline
          </Button>
          <Button variant="primary" icon={Check} loading={decide.isPending} onClick={() => answer(true)}>
            Approve
          </Button>
        </div>
      )}
    </section>
  );
}
