import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "@/server/core/attachments/attachment";

const SHOWN_IN_PLACE = /\.(png|jpe?g|gif|webp)$/i;

function attachmentUrl({ id, name }: Attachment): string {
  return `/api/attachments/${id}/${name}`;
}

export function AttachedFile({ file, children }: { file: Attachment; children?: ReactNode }): ReactNode {
  return (
    <a href={attachmentUrl(file)} target="_blank" rel="noreferrer" className="link">
      <Paperclip className="mr-0.5 inline size-3" />
      {children || file.name}
    </a>
  );
}

/** It opens at its full size. One that is not served as an image, such as an SVG, is a download. */
export function AttachedImage({ file, alt }: { file: Attachment; alt?: string }): ReactNode {
  if (file.name.includes(".") && !SHOWN_IN_PLACE.test(file.name)) return <AttachedFile file={file}>{alt}</AttachedFile>;
  return (
    <a href={attachmentUrl(file)} target="_blank" rel="noreferrer" className="inline-block max-w-full align-top">
      {/* biome-ignore lint/performance/noImgElement: its size is not known, and it needs the login */}
      <img src={attachmentUrl(file)} alt={alt || file.name} loading="lazy" className="max-h-80 rounded-md border" />
    </a>
  );
}
