import { z } from "zod";
import { isPageFile, withIds } from "@/server/core/run/reviews/looks";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { listFirst } from "@/server/core/text/format";
import { browserTool, showsOutsideFile } from "../tools/browser-tool";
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
  // An app and a page keep what they have loaded, also once the files are restored.
  let inApp: string[] = [];
  let inPage: string[] = [];
  return defineTool({
    ...browser,
    async run(input, context) {
      const result = await browser.run(input, context);
      const workspace = await context.workspace();
      const changed = (await workspace.changes())
        .filter(({ path, status }) => files.includes(path) || (status !== "added" && isPageFile(path)))
        .map(({ path }) => path);
      const isStart = input.action === "start";
      const isAfresh = (isStart || Boolean(input.url)) && !result.isError;
      if (isStart) inApp = changed;
      inPage = [...new Set([...(isAfresh ? [] : inPage), ...inApp, ...changed])];
      if (!result.images?.length) return result;
      const refuse = (reason: string): ToolResult => ({
        ...result,
        output: paragraphs(`This screenshot cannot be evidence, as ${reason}.`, result.output),
      });
      if (showsOutsideFile(workspace)) return refuse("it shows a file outside the repository");
      if (inPage.length === 0) return citable(result, commit, context);
      const again = inApp.length > 0 ? "use start again" : "load the page afresh";
      return refuse(
        `the page may show your own edits to ${listFirst(inPage, 10)}. Restore that, ${again} and take another`,
      );
    },
  });
}
