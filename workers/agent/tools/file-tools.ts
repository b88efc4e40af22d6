import { isAscii, isUtf8 } from "node:buffer";
import { z } from "zod";
import { isLfsPointer } from "@/server/core/claims/uncommittable";
import { isMillwrightError } from "@/server/core/errors";
import { markBytes, unmarkBytes } from "@/server/core/text/show-bytes";
import type { Placement } from "@/workers/sandbox/workspace/workspace";
import { applyEdits } from "./apply-edit";
import { copiesView, sawOnlyPart } from "./earlier-views";
import { keepLines } from "./keep-lines";
import { binaryFile, MAX_FILE_BYTES, onFile } from "./on-file";
import { defineTool, failure, leftOutNote, pathSchema, type ToolContext, type ToolResult } from "./tool";

const BOM = "\uFEFF";
const MAX_REPLACEMENTS = 100;
const REPLACE_ALL = "To replace all of it on purpose, first write it with empty content.";

const wholeCharacters = z.string().refine((text) => text.isWellFormed(), "must not hold half of a surrogate pair");

function cannotCommit(path: string, { problem }: Placement, old: Buffer): ToolResult | null {
  const why = problem ?? (isLfsPointer(old) ? "is a pointer to a file in Git LFS" : null);
  const advice = "If the issue cannot do without it, give up and say so.";
  return why ? failure(`${path} ${why}. A change to it cannot be committed, so none was made. ${advice}`) : null;
}

/** Why new text for a UTF-8 file, or a new file, would not be what was meant. */
function textProblem(
  context: ToolContext,
  { encoding }: Placement,
  texts: { before: string; after: string },
): string | null {
  if (encoding && (/16|32/.test(encoding) || !isAscii(Buffer.from(texts.after))))
    return `.gitattributes says that it is in ${encoding}, and this tool writes UTF-8. Write it with a command, through iconv.`;
  return copiesView(context.turns, texts)
    ? "The text holds notes or marks that read showed in place of a file's own bytes. Copy a file with a command, and change it with edit."
    : null;
}

/** The answer for a file that was changed. It warns where the commit will not hold the file under that name. */
function changed(verb: string, path: string, { linkedTo, leftOut }: Placement, note?: string): ToolResult {
  const sentences = [
    `${verb} ${path}.`,
    linkedTo && `It leads through a symbolic link, so the file that changed is ${linkedTo}.`,
    leftOut && leftOutNote("It", leftOut),
    note,
  ];
  return { output: sentences.filter(Boolean).join(" "), mayHaveWritten: true };
}

/** `content` with the byte-order mark and the line endings of the text that it replaces, which a model does not see. */
function inFormOf(old: string, content: string): string {
  const bom = old.startsWith(BOM) ? BOM : "";
  const [real, wanted] = [old.slice(bom.length), bom ? content.replace(/^\uFEFF/, "") : content];
  return bom + (real.includes("\r\n") ? keepLines({ real, shown: real, wanted, ending: "\r\n" }) : wanted);
}

export const writeTool = defineTool({
  name: "write",
  description: "Create a file, or replace all of one. Missing folders are made. To change part of a file, use edit.",
  schema: z.object({ path: pathSchema, content: wholeCharacters.max(MAX_FILE_BYTES) }),
  run: ({ path, content }, context) =>
    onFile(context, async (workspace) => {
      const reading = workspace.readFile(path, MAX_FILE_BYTES).catch((error) => {
        // Emptying a file needs nothing of it, however large it is.
        if (isMillwrightError(error) && (error.code === "not-found" || content === "")) return Buffer.alloc(0);
        throw error;
      });
      const [place, old] = await Promise.all([workspace.place(path), reading]);
      const refusal = cannotCommit(path, place, old);
      if (refusal) return refusal;
      if (content === "") {
        await workspace.writeFile(path, "");
        return changed("Wrote", path, place);
      }
      if (old.includes(0)) return failure(`${binaryFile(path, old).output} ${REPLACE_ALL}`);
      if (!isUtf8(old))
        return failure(
          `${path} is not UTF-8, and writing it would damage it. Use edit, which keeps its other bytes. ${REPLACE_ALL}`,
        );
      if (old.length > 0 && sawOnlyPart(context.turns, path))
        return failure(
          `You have seen ${path} only in parts, and writing it could lose the rest. Use edit. ${REPLACE_ALL}`,
        );
      const before = String(old);
      const problem = textProblem(context, place, { before, after: content });
      if (problem) return failure(`${path}: ${problem}`);
      const after = inFormOf(before, content);
      await workspace.writeFile(path, after);
      const kept = `Its line endings, and any byte-order mark, were kept. ${REPLACE_ALL}`;
      return changed("Wrote", path, place, after === content ? undefined : kept);
    }),
});

const replacement = { oldText: wholeCharacters.min(1), newText: wholeCharacters };

const editSchema = z
  .object({
    path: pathSchema,
    oldText: replacement.oldText.nullish(),
    newText: replacement.newText.nullish(),
    edits: z
      .array(z.object(replacement))
      .max(MAX_REPLACEMENTS)
      .nullish()
      .describe("In place of oldText and newText: several replacements, made in order. If one fails, none is made"),
  })
  .transform(({ path, oldText, newText, edits }, context) => {
    if (edits?.length && !oldText && !newText) return { path, edits };
    if (!edits?.length && oldText && typeof newText === "string") return { path, edits: [{ oldText, newText }] };
    context.addIssue({ code: "custom", message: "give either both oldText and newText, or edits" });
    return z.NEVER;
  });

export const editTool = defineTool({
  name: "edit",
  description: "Replace one piece of text in a file, or several with edits. Each oldText must occur exactly once.",
  schema: editSchema,
  run: ({ path, edits }, context) =>
    onFile(context, async (workspace) => {
      const [place, old] = await Promise.all([workspace.place(path), workspace.readFile(path, MAX_FILE_BYTES)]);
      const refusal = cannotCommit(path, place, old);
      if (refusal) return refusal;
      if (old.includes(0)) return binaryFile(path, old);
      const isMarked = !isUtf8(old);
      const before = isMarked ? markBytes(old) : String(old);
      const edit = applyEdits(before, edits);
      if ("problem" in edit) return failure(`${path}: ${edit.problem}`);
      const problem = isMarked ? null : textProblem(context, place, { before, after: edit.content });
      if (problem) return failure(`${path}: ${problem}`);
      const after = isMarked ? unmarkBytes(edit.content) : edit.content;
      if (after === null)
        return failure(
          `${path} is not UTF-8. Write each byte above 127, in the file's own encoding, as read shows them: ‹E9›.`,
        );
      await workspace.writeFile(path, after);
      return changed("Edited", path, place);
    }),
});
