import { z } from "zod";
import { isPageFile, withIds } from "@/server/core/run/reviews/looks";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { listFirst } from "@/server/core/text/format";
import { browserTool } from "../tools/browser-tool";
import { keepBothEnds } from "../tools/cut-output";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "../tools/tool";
import { paragraphs } from "./sections";

const MAX_SCREENSHOTS = 8;

export interface ReviewTools {
  commit: string;
  /** The files that the reviewed change touches. */
  files: string[];
  settings: RepoSettings;
  /** Resolves when the gates, which run beside the reviewer, have finished. */
  gateResults: () => Promise<{ text: string; screenshots: { name: string; png: Buffer }[] }>;
}

/** Gives a result's screenshots the ids that a verdict names them by. */
function citable(result: ToolResult, commit: string, { turns }: ToolContext): ToolResult {
  const images = withIds(result.images ?? [], commit, turns);
  const lines = images.map(({ name }) => `Screenshot ${name}`).join("\n");
  return { ...result, images, output: paragraphs(lines, result.output) };
}

export function gateResultsTool({ gateResults, commit }: ReviewTools): Tool {
  return defineTool({
    name: "gate_results",
    description: "Wait for the factory's own run of the gates on this commit, and get their output and screenshots.",
    schema: z.object({}),
    async run(_input, context) {
      const { text, screenshots } = await gateResults();
      const left = screenshots.length - MAX_SCREENSHOTS;
      const note = left > 0 && `[${left} screenshots are left out. Open those pages with browser.]`;
      const images = screenshots
        .slice(0, MAX_SCREENSHOTS)
        .map(({ name, png }) => ({ name, base64: png.toString("base64") }));
      return citable({ output: paragraphs(note, keepBothEnds(text) || "No gate ran."), images }, commit, context);
    },
  });
}

/** A reviewer may try things out in its tree, but a screenshot of such a trial must not pass for the commit's. */
export function reviewerBrowserTool({ settings, commit, files }: ReviewTools): Tool {
  const browser = browserTool(settings);
  return defineTool({
    ...browser,
    async run(input, context) {
      const result = await browser.run(input, context);
      if (!result.images?.length) return result;
      const changed = (await (await context.workspace()).changes())
        .filter(({ path, status }) => files.includes(path) || (status !== "added" && isPageFile(path)))
        .map(({ path }) => path);
      if (changed.length === 0) return citable(result, commit, context);
      const note = `This screenshot cannot be evidence, as the workspace differs from the commit in ${listFirst(changed, 10)}. Restore that, load the page afresh and take another.`;
      return { ...result, output: paragraphs(note, result.output) };
    },
  });
}
