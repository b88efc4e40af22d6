import { cleanBrief } from "@/server/core/run/plan/brief";
import { readExampleBrief } from "@/server/scaffolds/example-briefs";
import { downloadBrief } from "@/workers/jobs/planning/fetch-brief";
import { readTextFile } from "../read-text-file";

const EXAMPLE = "example:";

/** From a file, a URL or `example:NAME`. */
export async function readBrief(source: string): Promise<string> {
  if (source.startsWith(EXAMPLE)) return readExampleBrief(source.slice(EXAMPLE.length)).text;
  if (/^https?:\/\//i.test(source)) return cleanBrief(await downloadBrief({ url: source, allowPrivate: true }));
  return cleanBrief(await readTextFile(source), source);
}
