import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { keepBothEnds } from "../tools/cut-output";
import type { ToolResult } from "../tools/tool";
import { outsideData } from "./outside-data";

/** A server's answer as an agent reads it. The journal checks the images, and fits them to what providers take. */
export function readResult(server: string, { content, structuredContent, isError }: CallToolResult): ToolResult {
  const images: NonNullable<ToolResult["images"]> = [];
  function showBytes(base64: string, mediaType = "unknown"): string {
    if (!mediaType.startsWith("image/")) return `[A file of type ${mediaType}, which cannot be shown.]`;
    const name = `Image ${images.length + 1}`;
    images.push({ name, base64, mediaType });
    return `[${name}]`;
  }
  const texts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[${part.name}](${part.uri})`;
    if (part.type !== "resource") return showBytes(part.data, part.mimeType);
    const { resource } = part;
    return `${resource.uri}:\n${"text" in resource ? resource.text : showBytes(resource.blob, resource.mimeType)}`;
  });
  // Servers should repeat structured content as text, but not all do.
  if (structuredContent && !content.some(({ type }) => type === "text")) texts.push(JSON.stringify(structuredContent));
  const output = outsideData(server, keepBothEnds(texts.join("\n"))) || "[The server's answer is empty.]";
  return { output, isError, images };
}
