import { listExampleBriefs, readExampleBrief } from "@/server/scaffolds/example-briefs";
import { table } from "../library/output";

export function examples(name?: string): void {
  if (name) process.stdout.write(readExampleBrief(name).text);
  else {
    console.log(table(listExampleBriefs().map((each) => [each.name, each.title])));
    console.error("\nRun one with `millwright run --repo PATH --brief example:NAME`.");
  }
}
