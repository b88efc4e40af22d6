import { type ComponentProps, useRef, useState } from "react";
import { toast } from "sonner";
import { errorText, trpcClient } from "@/app/_lib/trpc";
import { checkCount, checkSize } from "@/server/core/attachments/attachment";

export type AttachTo = { projectId: string } | { runId: string };
type Upload = (file: File) => Promise<{ path: string; markdown: string }>;

/** Makes the text that stands for some files. */
export type TextOfFiles = (files: File[], upload: Upload) => Promise<string[]>;

interface Attaching {
  /** For the text area, which then takes pasted and dropped files. */
  field: Pick<ComponentProps<"textarea">, "ref" | "onPaste" | "onDragOver" | "onDrop">;
  attach: (files: File[]) => Promise<void>;
  isUploading: boolean;
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach files, and not folders.`));
    reader.readAsDataURL(file);
  });
}

/** One at a time, since a batch of calls would pass the limit on a request. */
export const linksTo: TextOfFiles = async (files, upload) => {
  const links: string[] = [];
  for (const file of files) links.push((await upload(file)).markdown);
  return links;
};

/** Puts a paragraph at the cursor, and replaces nothing that was typed. */
function insert(area: HTMLTextAreaElement, paragraph: string): void {
  const at = document.activeElement === area ? area.selectionEnd : area.value.length;
  const before = area.value.slice(0, at);
  const gap = before.trim() === "" || before.endsWith("\n\n") ? "" : before.endsWith("\n") ? "\n" : "\n\n";
  area.setRangeText(gap + paragraph + (paragraph.endsWith("\n") ? "" : "\n"), at, at, "end");
  area.dispatchEvent(new Event("input", { bubbles: true }));
}

export function useAttach(to: AttachTo, textOf: TextOfFiles = linksTo): Attaching {
  const ref = useRef<HTMLTextAreaElement>(null);
  const pending = useRef(0);
  const [isUploading, setUploading] = useState(false);
  const upload: Upload = async (file) =>
    trpcClient.attachments.add.mutate({ ...to, name: file.name, base64: await base64Of(file) });
  function count(change: number): void {
    pending.current += change;
    setUploading(pending.current > 0);
    // The form cannot be sent without a file that is on its way.
    ref.current?.setCustomValidity(pending.current > 0 ? "Wait until the files are attached." : "");
  }
  async function attach(files: File[]): Promise<void> {
    count(1);
    try {
      if ("projectId" in to && !to.projectId) throw new Error("Choose the project first.");
      checkCount(files.length);
      for (const { name, size } of files) checkSize(name, size);
      const paragraphs = await textOf(files, upload);
      if (ref.current) insert(ref.current, paragraphs.join("\n\n"));
    } catch (error) {
      toast.error(errorText(error as Error));
    } finally {
      count(-1);
    }
  }
  function take(event: { preventDefault(): void }, { files }: DataTransfer): void {
    if (files.length === 0) return;
    event.preventDefault();
    void attach([...files]);
  }
  return {
    attach,
    isUploading,
    field: {
      ref,
      onPaste(event) {
        // Office programs copy a picture of the text along with it.
        const isText = ["text/plain", "text/html"].every((type) => event.clipboardData.types.includes(type));
        if (!isText) take(event, event.clipboardData);
      },
      onDragOver: (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
      onDrop: (event) => take(event, event.dataTransfer),
    },
  };
}
