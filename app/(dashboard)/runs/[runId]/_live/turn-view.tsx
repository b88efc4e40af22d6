import { useQuery } from "@tanstack/react-query";
import {
  AppWindow,
  Brain,
  FilePen,
  FilePlus,
  FileText,
  FoldVertical,
  ImageIcon,
  type LucideIcon,
  MessageSquareText,
  Search,
  Send,
  Terminal,
} from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { plural, sentence } from "@/app/_lib/format";
import { READ_ONCE, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Markdown } from "@/app/_ui/markdown";
import { Loaded } from "@/app/_ui/states";
import { type Image, mediaTypeOf, type Turn } from "@/server/core/agents/turn";
import type { PreviewPart, TurnPreview } from "@/server/views/live-run";
import { Fold, Verbatim } from "../../../_parts/text";

const ICONS: Record<string, LucideIcon> = {
  prompt: MessageSquareText,
  reasoning: Brain,
  compaction: FoldVertical,
  read: FileText,
  write: FilePlus,
  edit: FilePen,
  bash: Terminal,
  browser: AppWindow,
  grep: Search,
  glob: Search,
};

function Labelled({ label, children }: { label: string; children: string }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <span className="caption">{label}</span>
      <Verbatim>{children}</Verbatim>
    </div>
  );
}

function ResultImage({ image }: { image: Image }): ReactNode {
  return (
    <figure className="grid grid-cols-1 justify-items-start gap-1">
      <figcaption className="wrap-anywhere caption">{image.name}</figcaption>
      {/* biome-ignore lint/performance/noImgElement: it comes with the turn */}
      <img
        src={`data:${mediaTypeOf(image)};base64,${image.base64}`}
        alt={image.name}
        className="max-h-96 max-w-full rounded-md border"
      />
    </figure>
  );
}

function whole(turn: Turn, index: number): ReactNode {
  if (turn.kind === "compaction") return <Verbatim>{turn.summary}</Verbatim>;
  if (turn.kind === "result") {
    return (
      <>
        {turn.images?.map((image) => (
          <ResultImage key={image.name} image={image} />
        ))}
        <Labelled label={turn.isError ? "Error" : "Result"}>{turn.output}</Labelled>
      </>
    );
  }
  if (turn.kind === "prompt") {
    return (
      <>
        <Verbatim>{turn.text}</Verbatim>
        {turn.system && <Labelled label="Instructions">{turn.system}</Labelled>}
      </>
    );
  }
  const part = turn.parts[index];
  if (part?.type !== "call")
    return part?.type === "text" ? <Markdown>{part.text}</Markdown> : <Verbatim>{part?.text ?? ""}</Verbatim>;
  const fields =
    typeof part.input === "object" && part.input !== null
      ? Object.entries(part.input)
      : [["input", part.input] as const];
  return fields.map(([name, value]) => (
    <Labelled key={name} label={name}>
      {typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "")}
    </Labelled>
  ));
}

interface TurnAddress {
  runId: string;
  seq: number;
  index: number;
}

type TurnPartProps = TurnAddress & { part: PreviewPart; result?: TurnPreview };

function Whole({ runId, seq, index }: TurnAddress): ReactNode {
  const query = useQuery(trpc.views.turn.queryOptions({ runId, seq }, READ_ONCE));
  return <Loaded query={query}>{(turn) => whole(turn, index)}</Loaded>;
}

function Prose({ part, ...address }: TurnPartProps): ReactNode {
  const [all, setAll] = useState(false);
  return (
    <div className="py-1.5">
      {all ? <Whole {...address} /> : <Markdown>{part.text}</Markdown>}
      {part.cut && !all && (
        <Button size="sm" className="mt-2" onClick={() => setAll(true)}>
          Show all
        </Button>
      )}
    </div>
  );
}

/** One part of a turn. A call has its `result` folded into it. */
export const PartView = memo(function PartView({ part, result, ...address }: TurnPartProps): ReactNode {
  if (part.type === "text") return <Prose part={part} {...address} />;
  const Icon = ICONS[part.tool ?? part.type] ?? Send;
  const { isError: failed, images } = result?.parts[0] ?? part;
  const summary = (
    <>
      <Icon className={cn("size-3.5 text-muted", failed && "text-danger")} />
      <span className="shrink-0 font-medium">{part.tool ?? sentence(part.type)}</span>
      <span className={cn("min-w-0 flex-1 truncate text-muted", part.tool && "font-mono")}>{part.text}</span>
      {images && <ImageIcon role="img" aria-label={plural(images, "image")} className="size-3.5 text-muted" />}
      {failed && <span className="text-danger">Error</span>}
    </>
  );
  return (
    <Fold
      summary={summary}
      className="-mx-1.5 h-7 w-[calc(100%+0.75rem)] gap-1.5 rounded-md px-1.5 text-xs hover:bg-subtle"
    >
      <div className="grid grid-cols-1 gap-2 pt-1 pb-3 pl-5">
        <Whole {...address} />
        {result && <Whole runId={address.runId} seq={result.seq} index={0} />}
      </div>
    </Fold>
  );
});
