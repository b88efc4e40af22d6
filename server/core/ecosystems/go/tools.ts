import { flags, named, type Runner, withoutFlags } from "../runner";
import { FIX_FLAGS, type ToolRules } from "../tool-rules";
import { goJsonToText, readGoJson } from "./read-go-json";
import { packageOf } from "./source";

const format = { read: readGoJson, toText: goJsonToText };

const goTest: Runner = {
  ...named("go test"),
  files: /_test\.go$/,
  takesPaths: false,
  sharesProcess: true,
  switches: /^--?(v|race|cover|short|json|failfast|trimpath|a|x)$/,
  report: (args) => ({ args: [...flags("-json"), ...withoutFlags(args, /^--?json$/)], format, inFile: false }),
  select: (files) => [...new Set(files.map(packageOf))],
  selectsFolders: true,
  runAll: () => ({ add: [] }),
};

export const tools: ToolRules = {
  runners: [goTest],
  checkingModes: [{ tool: /^golangci-lint run$/, mends: FIX_FLAGS }],
  keepGoingFlags: [],
  secondCauses: [
    [
      /^panic: [\s\S]*^goroutine \d+ \[|^fatal error: [\s\S]*^goroutine \d+ /m,
      "A Go test crashed, so the tests after it never ran",
    ],
  ],
  settingsFiles: [],
  sharedSettings: {},
  runnerHooks: [[/_test\.go$/, /^func TestMain\(/]],
  hiddenRunner: { prints: format },
  patterns: { wellKnown: /^go$/, noTests: /matched no packages/i, subtests: /^(Test|Fuzz)\w*\/\S+$/ },
};
