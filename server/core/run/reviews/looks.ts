import type { Image, Turn } from "@/server/core/agents/turn";
import { isTestPath } from "@/server/core/ecosystems/sources";
import { listFirst } from "@/server/core/text/format";
import type { CodeReview } from "../findings/defect";
import type { Look } from "./state";

/** Other tools, such as `read`, give images whose names and content anyone may have chosen. */
const TAKES_SCREENSHOTS = ["browser", "gate_results"];
const PAGE_FILE =
  /\.(html?|css|scss|sass|less|jsx|tsx|vue|svelte|astro|erb|ejs|hbs|pug|njk|twig|heex|cshtml|razor|gohtml)$/i;
const NAME = /^shot-([0-9a-f]+)-(\d+): /;

/** A screenshot that a reviewer may name. A tall one comes in several images, which share an id. */
export interface Screenshot extends Image {
  id: string;
  /** False where the model was not sent it. */
  wasSent: boolean;
}

/** Markup, styles and components. Plain scripts are left out: most of them draw nothing. */
export function isPageFile(path: string): boolean {
  return PAGE_FILE.test(path) && !isTestPath(path);
}

function imagesOf(turn: Turn): Image[] {
  return (turn.kind === "result" && TAKES_SCREENSHOTS.includes(turn.tool) && turn.images) || [];
}

/** The id holds the commit, since a conversation can outlast the commit that it began on. */
function prefixOf(commit: string): string {
  return `shot-${commit.slice(0, 7)}-`;
}

/** Puts an id in front of each name, counting on from those in the conversation. */
export function withIds(images: readonly Image[], commit: string, turns: readonly Turn[]): Image[] {
  const last = Math.max(0, ...turns.flatMap(imagesOf).map(({ name }) => Number(NAME.exec(name)?.[2] ?? 0)));
  return images.map((image, index) => ({ ...image, name: `${prefixOf(commit)}${last + index + 1}: ${image.name}` }));
}

/** The commit's screenshots that the reviewer has replied to. One that it asked for beside its verdict came too late. */
export function screenshotsIn(turns: readonly Turn[], commit: string): Screenshot[] {
  return turns.flatMap((turn, index) =>
    imagesOf(turn).flatMap((image) => {
      const reply = turns.slice(index).find((later) => later.kind === "reply");
      const [head] = NAME.exec(image.name) ?? [];
      if (!reply || !head?.startsWith(prefixOf(commit))) return [];
      return {
        ...image,
        id: head.slice(0, -2),
        name: image.name.slice(head.length),
        wasSent: !reply.unsentImages?.includes(image.name),
      };
    }),
  );
}

/** A reviewer may give the label along with the id. */
function named(id: string, taken: readonly Screenshot[]): Screenshot[] {
  return taken.filter((each) => each.id === id.split(/[:\s]/)[0]);
}

export function namesScreenshots({ criteria }: CodeReview): boolean {
  return criteria.some(({ screenshots }) => screenshots?.length);
}

export function screenshotProblems({ criteria }: CodeReview, taken: readonly Screenshot[]): string[] {
  const ids = [...new Set(taken.map(({ id }) => id))];
  const choice = ids.length > 0 ? `It has ${listFirst(ids.toReversed(), 30)}` : "It has none: take one, or name none";
  return criteria.flatMap(({ criterion, screenshots }) =>
    (screenshots ?? [])
      .filter((id) => named(id, taken).length === 0)
      .map(
        (id) => `criterion ${criterion} names ${JSON.stringify(id)}, which is no screenshot of this review. ${choice}`,
      ),
  );
}

/**
 * How a criterion was judged, or undefined where nothing suggests that it is about what people see. A missing mark
 * counts only where its issue changes a page and the reviewer neither marked nor looked at any of that issue's criteria.
 */
export function lookAt(
  number: number,
  facts: { review: CodeReview; taken: readonly Screenshot[]; issues: readonly string[]; changesPage: boolean },
): { how: Look["how"]; screenshots: Screenshot[] } | undefined {
  const { review, taken, issues, changesPage } = facts;
  const verdict = review.criteria.find(({ criterion }) => criterion === number);
  if (!verdict) return undefined;
  const screenshots = [...new Set((verdict.screenshots ?? []).flatMap((id) => named(id, taken)))];
  const isBlind = Boolean(review.cannotSeeImages);
  if (screenshots.length > 0)
    return { how: isBlind || !screenshots.some(({ wasSent }) => wasSent) ? "cannot-see" : "seen", screenshots };
  if (verdict.visual) return { how: isBlind ? "cannot-see" : "not-looked", screenshots };
  const usesMarks = review.criteria.some(
    (each) => issues[each.criterion - 1] === issues[number - 1] && (each.visual || each.screenshots?.length),
  );
  return changesPage && verdict.visual !== false && !usesMarks ? { how: "unmarked", screenshots } : undefined;
}
