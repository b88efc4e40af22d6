import type { Finding } from "@/server/core/run/findings/state";
import { FindingCard, type FindingScope } from "../finding-card";
import type { Note } from "./diff-lines";

export function findingNotes(findings: Finding[], scope: FindingScope): Note[] {
  return findings.map((finding) => ({
    key: finding.id,
    file: finding.file,
    line: finding.line,
    node: <FindingCard finding={finding} scope={scope} />,
  }));
}
