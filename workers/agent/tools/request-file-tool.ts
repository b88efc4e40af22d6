import { z } from "zod";
import { defineTool, pathSchema, proseSchema, type Tool } from "./tool";

const MAX_PATHS = 50;

export type RequestFile = (path: string, reason: string) => Promise<{ granted: boolean; reason: string }>;

/** Each path is granted or refused by itself. */
export function requestFileTool(requestFile: RequestFile): Tool {
  return defineTool({
    name: "request_file",
    description:
      "Ask to change files outside your claims: one in path, or several in paths. Ask before you change them. A file that is granted is committed even if it is ignored.",
    schema: z
      .object({ path: pathSchema.nullish(), paths: z.array(pathSchema).max(MAX_PATHS).nullish(), reason: proseSchema })
      .refine(({ path, paths }) => path || paths?.length, "give path or paths"),
    async run({ path, paths, reason }) {
      const files = new Set([...(path ? [path] : []), ...(paths ?? [])]);
      const [granted, answers]: [string[], string[]] = [[], []];
      for (const file of files) {
        const answer = await requestFile(file, reason);
        if (answer.granted) granted.push(file);
        answers.push(`${answer.granted ? "Granted" : `Refused ${file}`}. ${answer.reason}`);
      }
      // The checkpoint takes in a file that was written earlier and left out.
      const mayHaveWritten = granted.length > 0;
      return { output: answers.join("\n"), isError: granted.length < files.size, mayHaveWritten, granted };
    },
  });
}
