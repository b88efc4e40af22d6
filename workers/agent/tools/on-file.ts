import { messageOf, throwIfUnavailable } from "@/server/core/errors";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { failure, type ToolContext, type ToolResult } from "./tool";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;
const IF_UTF16 =
  "If it is UTF-16 text, a command can read or change it through iconv: -f UTF-16LE -t UTF-8, and back, keeps its bytes.";

/** A workspace rejects with a message for the model, such as that the file is missing. */
export async function onFile(
  context: ToolContext,
  act: (workspace: Workspace) => Promise<ToolResult>,
): Promise<ToolResult> {
  const workspace = await context.workspace();
  try {
    return await act(workspace);
  } catch (error) {
    context.signal.throwIfAborted();
    throwIfUnavailable(error);
    return failure(messageOf(error));
  }
}

export function binaryFile(path: string, bytes: Buffer): ToolResult {
  return failure(`${path} is a binary file of ${bytes.length} bytes. ${IF_UTF16}`);
}
