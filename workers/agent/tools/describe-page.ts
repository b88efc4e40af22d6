import { stripVTControlCharacters } from "node:util";
import { tally } from "@/server/core/gates/reports/test-names";
import { shorten } from "@/server/core/text/format";
import type { PageReply, PageState } from "@/workers/sandbox/browser/page-driver";
import { keepBothEnds } from "./cut-output";

const MAX_NEWS = 15;
const MAX_ERROR = 1_500;
const MAX_TEXT = 20_000;
/** A snapshot comes with most answers, so it is kept short unless it was asked for. */
const MAX_SNAPSHOT = { asked: 40_000, unasked: 8_000 };

/** What a screenshot shows, as in `/cart at 390×844`. */
export function labelOf(page: PageState, shot: { target?: string | null; fullPage?: boolean | null }): string {
  const place = page.url.replace(/^(https?:\/\/[^/]*|file:\/\/(\/workspace\/)?)/, "");
  const part = shot.target ? ", one element" : shot.fullPage ? ", full page" : "";
  return `${shorten(place, 200)} at ${page.width}×${page.height}${page.isDark ? ", dark" : ""}${part}`;
}

/** A message that a page repeats is given once, with its count. */
function describeNews(news: string[]): string {
  const lines = [...tally(news)].map(
    ([line, count]) => `! ${shorten(line, 1_000)}${count > 1 ? ` (${count} times)` : ""}`,
  );
  const more = lines.length > MAX_NEWS ? [`[${lines.length - MAX_NEWS} more. Use console to read them.]`] : [];
  return ["Since the last call:", ...lines.slice(0, MAX_NEWS), ...more].join("\n");
}

function describeOverflow({ overflow, width }: PageState): string | null {
  if (!overflow) return null;
  const culprits = shorten(overflow.culprits.join(", "), 600);
  return `It scrolls sideways: ${overflow.width}px wide in a window of ${width}px.${culprits && ` ${culprits}.`}`;
}

function describeSnapshot(snapshot: string, max: number): string {
  if (snapshot.length <= max) return snapshot || "[The page shows nothing.]";
  const end = snapshot.lastIndexOf("\n", max);
  const start = snapshot.slice(0, end > 0 ? end : max);
  const more = max < MAX_SNAPSHOT.asked ? "for more, or with a target for a part" : "with a target for a part";
  return `${start}\n[The snapshot is cut here. Use snapshot ${more}.]`;
}

/** What a model needs for its next step. `shown` is the snapshot of the call before. */
export function describePage(
  { page, news, error, text }: PageReply & { page: PageState },
  { action, shown, appState }: { action: string; shown?: string; appState?: string | null },
): string {
  const isKnown = page.snapshot === shown && !["snapshot", "open", "start"].includes(action);
  const parts = [
    error && shorten(stripVTControlCharacters(error).trim(), MAX_ERROR),
    text && keepBothEnds(text, MAX_TEXT),
    `Page: ${shorten(page.url, 500)} ${JSON.stringify(shorten(page.title, 200))}, window ${page.width}×${page.height}`,
    describeOverflow(page),
    news.length > 0 && describeNews(news),
    appState,
    isKnown
      ? "[The snapshot has not changed.]"
      : describeSnapshot(page.snapshot, MAX_SNAPSHOT[action === "snapshot" ? "asked" : "unasked"]),
  ];
  return parts.filter(Boolean).join("\n");
}
