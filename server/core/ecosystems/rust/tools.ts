import { named, type Runner, withoutFlags } from "../runner";
import { formatterMode, type ToolRules } from "../tool-rules";
import { readCargo } from "./read-cargo";

const format = { read: readCargo };

const cargoTest: Runner = {
  ...named("cargo test"),
  files: /\.rs$/,
  takesPaths: false,
  sharesProcess: false,
  switches: /^(-[qv]|--|--(quiet|offline|locked|frozen|release|workspace|all|all-.*|no-.*|lib|tests|nocapture))$/,
  report: (args) => ({ args: withoutFlags(args, /^(-q|--(quiet|no-?capture))$/), format, inFile: false }),
  select: (files) => files.flatMap((file) => ["--test", /([^/]+)(\/main)?\.rs$/.exec(file)?.[1] ?? file]),
  selectsBeforeDashes: true,
  runAll: () => ({ add: ["--no-fail-fast"] }),
};

function hasSilentFailure(output: string): boolean {
  const count = (pattern: RegExp): number => output.match(pattern)?.length ?? 0;
  return count(/^error: (doc)?test failed, to rerun/gm) > count(/^test result: FAILED/gm);
}

export const tools: ToolRules = {
  runners: [cargoTest],
  checkingModes: [formatterMode(/^cargo fmt$/)],
  keepGoingFlags: [],
  secondCauses: [[{ test: hasSilentFailure }, "A test program failed without naming a test"]],
  settingsFiles: [],
  sharedSettings: {
    "Cargo.toml": {
      read: (text) => ({ cargo: text?.match(/^\s*(harness|test|doctest|autotests)\s*=.*/gm) ?? undefined }),
    },
  },
  runnerHooks: [[/(^|\/)\.cargo\/config(\.toml)?$/]],
  hiddenRunner: { prints: format },
  patterns: { wellKnown: /^cargo$/, sourcePath: /^(\/.*|[^\s:]+)\.rs$/ },
};
