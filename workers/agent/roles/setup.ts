import { stringify } from "yaml";
import { z } from "zod";
import { describeRedCheck } from "@/server/core/gates/judging/known-errors";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { MAX_TRIALS } from "@/server/core/run/plan/judge-setup";
import type { Baseline, SetupTrial } from "@/server/core/run/plan/state";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import {
  changeBetween,
  describePart,
  type SettingsChange,
  type SettingsPart,
  settingsChangeSchema,
} from "@/server/core/settings/settings-change";
import { listFirst, plural } from "@/server/core/text/format";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { refuseSecrets } from "../outside/outside-data";
import type { AgentTask, EndingTool } from "../task";
import { report } from "../tools/command-tools";
import { keepBothEnds } from "../tools/cut-output";
import { argumentOf, defineTool, failure, proseSchema, type Tool } from "../tools/tool";
import { filesSection } from "./repository-map";
import { bullets, paragraphs, READ_ONLY_TOOLS, section } from "./sections";

const MAX_FILES = 50;
const HOLDS_SECRET =
  "The settings hold a secret. Leave it out: every command but `setup` already gets the project's secret variables.";

export type SetupEnding = { reason: string } & ({ change: SettingsChange } | { hosts: string[] });

export interface SetupInput {
  /** What was tried. */
  settings: RepoSettings;
  /** Null where there was no gate to try. */
  baseline: Baseline | null;
  /** What the gates printed. */
  output: string;
  declared: SettingsPart[];
  files: string[];
  toolchains: string[];
  refusedHosts: string[];
  /** What no command or setting may hold, since the shell and `setup` have a network. */
  secrets: string[];
  /** A workspace with the settings of the latest trial, and with no secret. Without it, the agent has no shell. */
  shell?(): Promise<Workspace>;
  /** The trial of a change, with what its gates printed, or else why it is not tried. */
  tryOut(change: SettingsChange): Promise<{ trial: SetupTrial; output: string; left: number } | { problems: string[] }>;
  /** Records that doubts go back to the agent. False if they have done so before. */
  sendBack(): Promise<boolean>;
}

const { shape } = settingsChangeSchema;
const changeSchema = settingsChangeSchema.omit({ preview: true }).extend({
  setup: shape.setup.describe("Installs third-party dependencies, with the package registries. Empty for none"),
  gates: shape.gates.describe("Gates to add. One with the name of a proposed gate replaces that"),
  withoutGates: shape.withoutGates.describe("Names of proposed gates to take out"),
});

const hostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9]([a-z0-9.-]{0,240}[a-z0-9])?(:\d{1,5})?$/,
    "give a host's name alone, such as downloads.example.com",
  );

function describeBase({ passedTests = 0, testFiles, alreadyRed, redChecks = [], dropped }: Baseline): string {
  const red = Object.values(alreadyRed).flat();
  return bullets([
    `Named tests that pass: ${passedTests}.`,
    ...(red.length > 0 ? [`${plural(red.length, "test")} failed, and would be excused: ${listFirst(red, 20)}.`] : []),
    ...(testFiles ? [describeTestFiles(testFiles, MAX_FILES)] : []),
    ...redChecks.map(describeRedCheck),
    ...dropped.map(({ gate, reason }) => `The proposed gate "${gate}" is left out. ${reason}`),
  ]);
}

function shellTool(shell: () => Promise<Workspace>, secrets: string[]): Tool {
  return defineTool({
    name: "bash",
    description:
      "Run a command in the root of a scratch checkout that has the settings last tried. It runs as `setup` does, and reaches the same hosts. Each call is a new shell. Long output is cut to its end.",
    schema: z.object({
      command: argumentOf(100_000),
      offline: z.boolean().nullish().describe("Run it as a gate is run: with the services' variables, and no network"),
      timeoutSeconds: z.number().positive().max(1_800).nullish().describe("Default 600, at most 1800"),
    }),
    async run({ command, offline, timeoutSeconds }, { signal }) {
      const refusal = refuseSecrets(command, secrets);
      if (refusal) return refusal;
      const workspace = await shell();
      const timeoutMs = Math.ceil((timeoutSeconds ?? 600) * 1_000);
      // Set-up stops at its first error, and a shell does not.
      const ran = offline
        ? workspace.exec({ command, timeoutMs, signal })
        : workspace.execAsSetup({ command: `set +e\n${command}`, timeoutMs });
      return report(workspace, await ran);
    },
  });
}

async function tryChange({ tryOut, secrets }: SetupInput, change: SettingsChange): ReturnType<SetupInput["tryOut"]> {
  return refuseSecrets(change, secrets) ? { problems: [HOLDS_SECRET] } : tryOut(change);
}

function tryTool(input: SetupInput): Tool {
  return defineTool({
    name: "try_settings",
    description: `Have the factory run set-up and every gate on a clean checkout, with these changes to the proposed settings. Give all your changes each time. You have ${MAX_TRIALS} trials.`,
    schema: changeSchema,
    async run(change) {
      const tried = await tryChange(input, change);
      if ("problems" in tried) return failure(`These were not tried.\n${bullets(tried.problems)}`);
      const { refusals, doubts, baseline } = tried.trial;
      const output = paragraphs(
        section("output", keepBothEnds(tried.output)),
        describeBase(baseline),
        refusals.length > 0 ? `These settings would be refused.\n${bullets(refusals)}` : "These settings work.",
        doubts.length > 0 && `They would be sent back once, and then put to a person.\n${bullets(doubts)}`,
        `Trials left: ${tried.left}. Your shell now starts afresh, with these settings.`,
      );
      return { output, isError: refusals.length > 0 };
    },
  });
}

function submitSettings(input: SetupInput): EndingTool<SetupEnding> {
  return {
    name: "submit_settings",
    description:
      "Submit your changes to the proposed settings. Unless you have tried these very ones, that takes a trial.",
    schema: changeSchema
      .extend({
        reason: proseSchema.describe("For the person who signs: what failed, why this mends it, and what does not run"),
      })
      .transform(({ reason, ...change }) => ({ reason, change })),
    async check(ending) {
      if (!("change" in ending)) return [];
      const tried = await tryChange(input, ending.change);
      if ("problems" in tried) return tried.problems;
      const { refusals, doubts } = tried.trial;
      if (refusals.length > 0) return [...refusals, `Trials left: ${tried.left}.`];
      const advice =
        "Mend that if you can. If it is right as it is, say why in `reason` and submit again: a person will judge it.";
      return doubts.length > 0 && (await input.sendBack()) ? [...doubts, advice] : [];
    },
  };
}

const giveUp: EndingTool<SetupEnding> = {
  name: "give_up",
  description: "Stop, and leave the settings to a person. This is never held against you.",
  schema: z.object({
    reason: proseSchema.describe("The cause, what you tried, and what a person should do"),
    hosts: z.array(hostSchema).max(10).default([]).describe("Hosts that set-up needs, for an admin to allow"),
  }),
};

export function setupTask(input: SetupInput): AgentTask<SetupEnding> {
  const { settings, baseline, declared, refusedHosts, shell, secrets } = input;
  const problems = baseline?.problems.map(({ message }) => message) ?? [];
  const { preview: _, ...tried } = changeBetween({ gates: [] }, settings);
  return {
    role: "setup",
    material: [
      section("toolchains", `Sandboxes have these before set-up: ${input.toolchains.join(", ") || "none"}.`),
      filesSection(input.files),
      section("proposed-settings", stringify(tried, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd()),
      section("declared", declared.length > 0 ? `People have settled ${declared.map(describePart).join(", ")}.` : ""),
      section("output", keepBothEnds(input.output)),
      section("failure", paragraphs(...problems) || "The repository has tests, and no gate runs them."),
      section("on-the-base", baseline ? describeBase(baseline) : ""),
      section("refused-hosts", refusedHosts.join(", ")),
    ],
    request: "Find settings under which this project's own checks run, and call submit_settings.",
    workingTools: READ_ONLY_TOOLS,
    extraTools: [...(shell ? [shellTool(shell, secrets)] : []), tryTool(input)],
    endings: [submitSettings(input), giveUp],
  };
}
