import { Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/app/_ui/callout";
import { Markdown } from "@/app/_ui/markdown";
import type { ChatEntry } from "@/server/core/chat/transcript";
import { Verbatim } from "../_parts/text";

export function Reply({ speaker, text, children }: { speaker: string; text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <p className="mb-1 font-medium text-violet text-xs">{speaker}</p>
      <div dir="auto">
        <Markdown>{text}</Markdown>
      </div>
      {children}
    </div>
  );
}

export function EntryView({ entry }: { entry: Exclude<ChatEntry, { kind: "card" }> }): ReactNode {
  switch (entry.kind) {
    case "message":
      return (
        <p dir="auto" className="wrap-anywhere max-w-[85%] self-end whitespace-pre-wrap rounded-lg bg-hover px-3 py-2">
          {entry.text}
        </p>
      );
    case "reply":
      return <Reply speaker={entry.speaker} text={entry.text} />;
    case "call":
      return (
        <p className="flex gap-2 font-mono text-xs">
          <Terminal className="size-3.5 text-muted" />
          <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{entry.text}</span>
        </p>
      );
    case "result":
      return <Verbatim className="-mt-2">{entry.text}</Verbatim>;
    case "problem":
      return <Callout tone="danger">{entry.text}</Callout>;
    default:
      return <p className="wrap-anywhere caption">{entry.text}</p>;
  }
}
