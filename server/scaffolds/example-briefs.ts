import { MillwrightError } from "@/server/core/errors";
import { titleOf } from "@/server/core/run/plan/brief";
import { readPackageFile } from "@/server/platform/paths";

const NAMES = ["sticky-note", "recipe-box", "calculator", "mcp-server"];

interface ExampleBrief {
  name: string;
  title: string;
  text: string;
}

export function listExampleBriefs(): ExampleBrief[] {
  return NAMES.map(readExampleBrief);
}

export function readExampleBrief(name: string): ExampleBrief {
  if (!NAMES.includes(name))
    throw new MillwrightError("not-found", `There is no example "${name}". Choose one of ${NAMES.join(", ")}.`);
  const text = readPackageFile("templates/briefs", `${name}.md`);
  return { name, title: titleOf(text), text };
}
