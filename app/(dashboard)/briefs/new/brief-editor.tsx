import { useQuery } from "@tanstack/react-query";
import { FileUp, Lightbulb, Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { readFile } from "@/app/_lib/read-file";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { FileButton } from "@/app/_ui/file-button";
import { Field, Input, Textarea } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { Menu } from "@/app/_ui/menu";
import { Segmented } from "@/app/_ui/tabs";
import { messageOf } from "@/server/core/errors";
import { submitOnModEnter, useQuestion } from "../../_parts/acts";

const PLACEHOLDER =
  "# What should be built?\n\nSay what is wanted and why, how you would know that it works, and what must not change.";

export function BriefEditor({ text, onChange }: { text: string; onChange: (text: string) => void }): ReactNode {
  const [mode, setMode] = useState("write");
  const [dialog, ask] = useQuestion();
  const { data: examples = [] } = useQuery(trpc.briefs.examples.queryOptions(undefined, { meta: { immutable: true } }));
  // What has been typed is never replaced.
  const add = (more: string): void =>
    onChange([text.trimEnd(), more.replace(/\r\n?/g, "\n")].filter(Boolean).join("\n\n"));
  const addFile = async (file: File | undefined): Promise<void> => {
    if (file) await readFile(file).then(add, (error) => toast.error(messageOf(error)));
  };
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
          input={{ accept: ".md,.markdown,.txt,text/*" }}
          onFile={addFile}
        >
          File
        </FileButton>
        <Button variant="ghost" size="sm" icon={Link2} onClick={askForUrl}>
          URL
        </Button>
      </div>
      {mode === "write" ? (
        <Textarea
          autoFocus
          aria-label="Brief"
          value={text}
          placeholder={PLACEHOLDER}
          onValue={onChange}
          onKeyDown={submitOnModEnter}
          onDrop={(event) => {
            if (event.dataTransfer.files.length > 0) event.preventDefault();
            void addFile(event.dataTransfer.files[0]);
          }}
          className="field-sizing-content max-h-[55dvh] min-h-72 rounded-t-none rounded-b-lg border-0 p-4 font-mono leading-relaxed shadow-none"
        />
      ) : (
        <Markdown className="min-h-72 p-4">{text || "Nothing to preview yet."}</Markdown>
      )}
      {dialog}
    </div>
  );
}
