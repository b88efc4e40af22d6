import { useQuery } from "@tanstack/react-query";
import { FileUp, Lightbulb, Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { cn } from "@/app/_lib/cn";
import { readFile } from "@/app/_lib/read-file";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { FileButton } from "@/app/_ui/file-button";
import { Field, Input, Textarea } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { Menu } from "@/app/_ui/menu";
import { Segmented } from "@/app/_ui/tabs";
import { linksIn, localPathOf, replaceLinks } from "@/server/core/attachments/markdown-links";
import { submitOnModEnter, useQuestion } from "../../_parts/acts";
import { linksTo, type TextOfFiles, useAttach } from "../../_parts/use-attach";

const PLACEHOLDER =
  "# What should be built?\n\nSay what is wanted and why, how you would know that it works, and what must not change.\n\nPaste or drop images and files here: up to 20, of 10 MB each.";

const PROSE = /\.(md|markdown|txt)$/i;

/** Prose becomes part of the brief, and its links lead to the files that came with it. Other files are attached. */
const textOfFiles: TextOfFiles = async (files, upload) => {
  const others = files.filter(({ name }) => !PROSE.test(name));
  const unlinked = new Set(others);
  const texts: string[] = [];
  for (const prose of files.filter(({ name }) => PROSE.test(name))) {
    const text = (await readFile(prose)).replace(/\r\n?/g, "\n");
    const links = linksIn(text);
    const paths = new Map<string, string>();
    for (const { url, isImage } of links) {
      const name = localPathOf(url)?.split("/").at(-1);
      const file = others.find((each) => each.name === name);
      if (file && !paths.has(url)) paths.set(url, (await upload(file)).path);
      if (file) unlinked.delete(file);
      else if (name && isImage) toast.warning(`${prose.name} shows ${name}, which did not come with it. Add that too.`);
    }
    texts.push(replaceLinks(text, links, paths));
  }
  return [...texts, ...(await linksTo([...unlinked], upload))];
};

interface BriefEditorProps {
  projectId: string;
  text: string;
  onChange: (text: string) => void;
}

export function BriefEditor({ projectId, text, onChange }: BriefEditorProps): ReactNode {
  const [mode, setMode] = useState("write");
  const [dialog, ask] = useQuestion();
  const { data: examples = [] } = useQuery(trpc.briefs.examples.queryOptions(undefined, { meta: { immutable: true } }));
  // What has been typed is never replaced.
  const add = (more: string): void =>
    onChange([text.trimEnd(), more.replace(/\r\n?/g, "\n")].filter(Boolean).join("\n\n"));
  const { field, attach, isUploading } = useAttach({ projectId }, textOfFiles);
  const askForUrl = (): void =>
    ask({
      title: "Add from a URL",
      description: "Its text goes into the editor, for you to read before you file it.",
      fields: (
        <Field label="Address">
          <Input name="url" type="url" required placeholder="https://" />
        </Field>
      ),
      submit: "Fetch",
      send: async (fields) => add((await trpcClient.briefs.fetch.mutate({ url: fields.text("url") })).text),
    });
  return (
    <div className="min-w-0 rounded-lg border border-line-strong shadow-xs">
      <div className="flex flex-wrap items-center gap-1 rounded-t-lg border-b bg-subtle p-1.5 max-sm:[&_svg]:hidden">
        <Segmented
          label="Mode"
          value={mode}
          onChange={setMode}
          className="mr-auto"
          options={{ write: "Write", preview: "Preview" }}
        />
        <Menu
          trigger={
            <Button variant="ghost" size="sm" icon={Lightbulb}>
              Example
            </Button>
          }
          items={examples.map(({ title, text: example }) => ({ label: title, run: () => add(example) }))}
        />
        <FileButton
          variant="ghost"
          size="sm"
          icon={FileUp}
          loading={isUploading}
          input={{ multiple: true }}
          onFile={(...files) => attach(files)}
        >
          Files
        </FileButton>
        <Button variant="ghost" size="sm" icon={Link2} onClick={askForUrl}>
          URL
        </Button>
      </div>
      <Textarea
        {...field}
        autoFocus
        aria-label="Brief"
        value={text}
        placeholder={PLACEHOLDER}
        onValue={onChange}
        onKeyDown={submitOnModEnter}
        className={cn(
          "field-sizing-content max-h-[55dvh] min-h-72 rounded-t-none rounded-b-lg border-0 p-4 font-mono leading-relaxed shadow-none",
          // It stays on the page, as a file may be on its way into it.
          mode === "preview" && "hidden",
        )}
      />
      {mode === "preview" && <Markdown className="min-h-72 p-4">{text || "Nothing to preview yet."}</Markdown>}
      {dialog}
    </div>
  );
}
