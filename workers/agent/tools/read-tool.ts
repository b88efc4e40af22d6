import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { imageTypeOf } from "@/server/core/text/image-type";
import { MARKS_NOTE, markBytes } from "@/server/core/text/show-bytes";
import { keepStart } from "./cut-output";
import { binaryFile, MAX_FILE_BYTES, onFile } from "./on-file";
import { defineTool, failure, pathSchema } from "./tool";

export const readTool = defineTool({
  name: "read",
  description: "Read a text file, up to 2,000 lines or 50 KB at a time, or look at a PNG, JPEG, GIF or WebP image.",
  schema: z.object({
    path: pathSchema,
    offset: z.int().min(0).nullish().describe("The first line to show, from 1"),
    limit: z.int().positive().nullish().describe("How many lines"),
  }),
  run: ({ path, offset, limit }, context) =>
    onFile(context, async (workspace) => {
      const bytes = await workspace.readFile(path, MAX_FILE_BYTES);
      if (bytes.length === 0) return { output: "[The file is empty.]" };
      const mediaType = imageTypeOf(bytes);
      if (mediaType) {
        const images = [{ name: path, base64: bytes.toString("base64"), mediaType }];
        return { output: `[${path} is an image of ${bytes.length} bytes.]`, images };
      }
      if (bytes.includes(0)) return binaryFile(path, bytes);
      const lines = (isUtf8(bytes) ? new TextDecoder().decode(bytes) : markBytes(bytes)).split("\n");
      const total = lines.length - (lines.at(-1) === "" ? 1 : 0);
      const first = offset || 1;
      if (first > total) return failure(`${path} has only ${total} lines.`);
      const { text, count } = keepStart(lines.slice(first - 1), limit ?? undefined);
      const last = first + count - 1;
      const parts = [
        text,
        ...(isUtf8(bytes) ? [] : [`[${MARKS_NOTE} The edit tool takes them in that form, and keeps them.]`]),
        ...(last < total ? [`[Lines ${first} to ${last} of ${total}. Read on with offset ${last + 1}.]`] : []),
      ];
      return { output: parts.join("\n\n") };
    }),
});
