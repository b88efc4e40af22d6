import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { messageOf, throwIfUnavailable } from "@/server/core/errors";
import type { Workspace } from "@/workers/sandbox/workspace";
import { applyEdit } from "./apply-edit";
import { keepStart } from "./cut-output";
import { defineTool, failure, type ToolContext, type ToolResult } from "./tool";

const MAX_FILE_BYTES = 10 * 1024 * 1024;

export const argumentSchema = z
  .string()
  .min(1)
  .max(4_000)
  .refine((text) => !text.includes("\0"), "must not hold a NUL character");
const path = argumentSchema.describe("Relative to the workspace");

/** A workspace rejects with a message for the model, such as that the file is missing. */
async function onFile(context: ToolContext, act: (workspace: Workspace) => Promise<ToolResult>): Promise<ToolResult> {
  const workspace = await context.workspace();
  try {
    return await act(workspace);
  } catch (error) {
    context.signal.throwIfAborted();
    throwIfUnavailable(error);
    return failure(messageOf(error));
  }
}

export const readTool = defineTool({
  name: "read",
  description: "Read a text file, up to 2,000 lines or 50 KB at a time.",
  schema: z.object({
    path,
    offset: z.int().min(0).nullish().describe("The first line to show, from 1"),
    limit: z.int().positive().nullish().describe("How many lines"),
  }),
  run: ({ path, offset, limit }, context) =>
    onFile(context, async (workspace) => {
      const bytes = await workspace.readFile(path, MAX_FILE_BYTES);
      if (bytes.length === 0) return { output: "[The file is empty.]" };
      if (bytes.includes(0)) return failure(`${path} is a binary file of ${bytes.length} bytes.`);
      const lines = workspace.redact(new TextDecoder().decode(bytes)).split("\n");
      const total = lines.length - (lines.at(-1) === "" ? 1 : 0);
      const first = offset || 1;
      if (first > total) return failure(`${path} has only ${total} lines.`);
      const { text, count } = keepStart(lines.slice(first - 1), limit ?? undefined);
      const last = first + count - 1;
      const more = `\n\n[Lines ${first} to ${last} of ${total}. Read on with offset ${last + 1}.]`;
      return { output: last < total ? text + more : text };
    }),
});

export const writeTool = defineTool({
  name: "write",
  description: "Create a file, or replace all of one. Missing folders are made. To change part of a file, use edit.",
  schema: z.object({ path, content: z.string().max(MAX_FILE_BYTES) }),
  run: ({ path, content }, context) =>
    onFile(context, async (workspace) => {
      await workspace.writeFile(path, content);
      return { output: `Wrote ${path}.`, mayHaveWritten: true };
    }),
});

export const editTool = defineTool({
  name: "edit",
  description: "Replace one piece of text in a file. oldText must occur exactly once.",
  schema: z.object({ path, oldText: z.string().min(1), newText: z.string() }),
  run: ({ path, oldText, newText }, context) =>
    onFile(context, async (workspace) => {
      const bytes = await workspace.readFile(path, MAX_FILE_BYTES);
      if (!isUtf8(bytes))
        return failure(`${path} is not UTF-8, and an edit would damage it. Change it with a command.`);
      const edit = applyEdit({ content: bytes.toString(), oldText, newText });
      if ("problem" in edit) return failure(`${path}: ${workspace.redact(edit.problem)}`);
      await workspace.writeFile(path, edit.content);
      return { output: `Edited ${path}.`, mayHaveWritten: true };
    }),
});
