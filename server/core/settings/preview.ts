import { quote } from "@/server/core/text/quote";
import type { RepoSettings } from "./repo-settings";

export const PREVIEW_MS = 30 * 60_000;

export interface PreviewApp {
  run: string;
  port: number;
  /** The page to open first. */
  path: string;
  image?: string;
}

/** The app that `preview` names, or else the first browser gate's. */
export function previewAppOf({ preview, gates }: RepoSettings): PreviewApp | null {
  if (preview) return { ...preview, path: "/" };
  const gate = gates.find(({ kind }) => kind === "browser");
  if (!gate?.url) return null;
  const { port, pathname } = new URL(gate.url);
  const run = `cd ./${quote(gate.cwd ?? ".")} || exit\n${gate.run}`;
  return { run, port: Number(port || 80), path: pathname, image: gate.image };
}
