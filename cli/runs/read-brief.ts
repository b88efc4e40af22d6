import { dirname } from "node:path";
import { cleanBrief } from "@/server/core/run/plan/brief";
import { readExampleBrief } from "@/server/scaffolds/example-briefs";
import { downloadBrief } from "@/workers/jobs/planning/fetch-brief";
import { readTextFile } from "../read-text-file";

const EXAMPLE = "example:";
const WEB = /^https?:\/\//i;

/** The folder that a brief's links start from. A brief from anywhere but a file may name no local one. */
export function folderOf(source: string): string | null {
  return source.startsWith(EXAMPLE) || WEB.test(source) ? null : dirname(source);
}

/** From a file, a URL or `example:NAME`. */
export async function readBrief(source: string): Promise<string> {
  if (source.startsWith(EXAMPLE)) return readExampleBrief(source.slice(EXAMPLE.length)).text;
  if (WEB.test(source)) return cleanBrief(await downloadBrief({ url: source, allowPrivate: true }));
  return cleanBrief(await readTextFile(source), source);
}
