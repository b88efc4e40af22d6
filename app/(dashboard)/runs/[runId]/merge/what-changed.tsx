import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { Badge } from "@/app/_ui/badge";
import { Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import type { AgentsWord, Evidence, FileEvidence } from "@/server/core/evidence/evidence";
import {
  amendmentAct,
  amendmentFate,
  describeSize,
  REVIEWERS_ACCOUNT,
  speakerOf,
} from "@/server/core/evidence/wording";
import { RemarkItem } from "../../../_parts/remark";
import { Fold } from "../../../_parts/text";

const OPEN_UP_TO = 12;
const MAX_FILES = 500;

function ChangedFile({ file }: { file: FileEvidence }): ReactNode {
  const { path, note, issues, isSeen } = file;
  return (
    <li className="grid grid-cols-1 gap-0.5 px-4 py-2">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="wrap-anywhere font-mono text-xs">{path}</span>
        <span className="caption">{[describeSize(file), issues.join(", ")].filter(Boolean).join(" · ")}</span>
        {!isSeen && <Badge tone="warning">Not all shown to a reviewer</Badge>}
      </p>
      {note && (
        <Markdown keepsSpaces className="text-muted">
          {note}
        </Markdown>
      )}
    </li>
  );
}

export function WhatChanged({ evidence: { summary, files } }: { evidence: Evidence }): ReactNode {
  if (!summary) return null;
  const isQuoted = summary.byReviewer || files.some(({ note }) => note);
  return (
    <Section title="What changed" description={isQuoted && REVIEWERS_ACCOUNT}>
      {summary.byReviewer ? (
        <Markdown keepsSpaces>{summary.text}</Markdown>
      ) : (
        <p className="wrap-anywhere">{summary.text}</p>
      )}
      {files.length > 0 && (
        <Fold summary={plural(files.length, "file")} open={files.length <= OPEN_UP_TO}>
          <ul className="mt-2 divide-y rounded-lg border">
            {files.slice(0, MAX_FILES).map((file) => (
              <ChangedFile key={file.path} file={file} />
            ))}
            {files.length > MAX_FILES && <li className="px-4 py-2 caption">And {files.length - MAX_FILES} more.</li>}
          </ul>
        </Fold>
      )}
    </Section>
  );
}

export function Amendments({ evidence: { amendments } }: { evidence: Evidence }): ReactNode {
  if (amendments.length === 0) return null;
  return (
    <Section title="Amendments" description="What people said after the brief. The later word wins.">
      <ol className="grid gap-3">
        {amendments.map((amendment) => {
          const { id, by, at, text, question } = amendment;
          const fate = amendmentFate(amendment);
          const note = (
            <>
              {amendmentAct(amendment)}
              {question && <> “{question}”</>} · {id}
              {fate && <span className="text-warning"> · {fate}</span>}
            </>
          );
          return <RemarkItem key={id} name={by.name} at={at} text={text} note={note} />;
        })}
      </ol>
    </Section>
  );
}

export function AgentsWords({ title, words }: { title: string; words: AgentsWord[] }): ReactNode {
  if (words.length === 0) return null;
  return (
    <Section title={title} description="These are the agents' own words. Nobody has checked them.">
      {[...new Set(words.map(speakerOf))].map((speaker) => (
        <div key={speaker} className="grid grid-cols-1 gap-1">
          <p className="caption">{speaker}</p>
          <ul className="grid list-disc gap-1 pl-5 marker:text-muted">
            {words
              .filter((word) => speakerOf(word) === speaker)
              .map(({ text }) => (
                <li key={text}>
                  <Markdown keepsSpaces>{text}</Markdown>
                </li>
              ))}
          </ul>
        </div>
      ))}
    </Section>
  );
}
