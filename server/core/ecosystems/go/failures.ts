import { type FailureRules, missingPackage, staleLockfile, unknownVersion, wrongToolchain } from "../failure-rules";

export const failures: FailureRules = {
  signs: [
    {
      pattern:
        /\brequires go >= (\d[\d.]*)|note: module requires Go (\d[\d.]*)|go: download go(\d[\d.]*\d)\b.{0,200}(?:not available|: )/,
      read: (version) => wrongToolchain("Go", "go", version),
    },
    {
      pattern: /missing go\.sum entry|updates to go\.(?:mod|sum) needed/,
      read: () => staleLockfile("go.sum", "go mod tidy"),
    },
    { pattern: /go: inconsistent vendoring/, read: () => staleLockfile("The folder vendor", "go mod vendor") },
    { pattern: /cgo: C compiler "[^"\n]+" not found/, read: () => missingPackage("a C compiler", "c-compiler") },
    {
      pattern: /^(?:go: )?(\S{1,200}@\S{1,100}): (?:reading http\S+: (?:404|410)|invalid version)/m,
      read: unknownVersion,
    },
    {
      pattern: /pattern (\S+): no matching files found/,
      read: (files) => ({ explanation: `The code embeds ${files}, which is not there. Have \`prepare\` build it.` }),
    },
  ],
  errorLine: /^\S{1,300}\.go:\d+:\d+: |^panic: /,
  filler: /^go: (?:downloading|finding) |^FAIL\s*$|^FAIL\t\S+ \[(?:build|setup) failed\]|^ok {2}\t|^exit status \d/,
};
