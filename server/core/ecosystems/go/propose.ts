import type { Gate } from "@/server/core/settings/repo-settings";
import { quote } from "@/server/core/text/quote";
import { ciCalls, pickFlags } from "../ci-flags";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";
import { embedPlaceholders } from "./embedded-builds";

/** Testing one small standard package compiles the standard library once, rather than in every workspace. */
export const BUILD_LIBRARY = "go test -run NONE container/ring && go vet container/ring";
export const LINTER_SETTINGS = ["yml", "yaml", "toml", "json"].map((ending) => `.golangci.${ending}`);
const BUILD_TAGS = { withValue: /^--?tags$/ };
/** These decide which tests run, or keep tests that share a database apart. */
const TEST_FLAGS = { switches: /^--?short$/, withValue: /^--?(tags|p|skip)$/ };

export function proposeGo(project: ProjectFolder): ProposedSetup | null {
  const { paths, read, ciCommands } = project;
  const packages = workspaceModules(read("go.work")).map((folder) => quote(`${folder}/...`));
  if (packages.length === 0 && !paths.includes("go.mod")) return null;
  const all = packages.length > 0 ? packages : ["./..."];
  const calls = ciCalls(ciCommands, "go test").filter(
    (args) => !args.some((arg) => /^--?(bench|fuzz|run)\b/.test(arg)),
  );
  const whole = calls.find((args) => args.includes("./..."));
  const usual = whole ? [whole] : calls.filter((args) => !args.some((arg) => /e2e|integration/.test(arg)));
  const [inCi = []] = usual;
  // A project that never tests `./...` keeps some packages apart, as those that need Docker. CI may run the rest in parts.
  const treesIn = (args: string[]): string[] => args.filter((arg) => /^\.\/[\w./-]+\/\.\.\.$/.test(arg));
  const parts = usual.filter((args) => pickFlags(args, BUILD_TAGS).join() === pickFlags(inCi, BUILD_TAGS).join());
  const trees = treesIn(inCi).length > 0 ? [...new Set(parts.flatMap(treesIn))] : [];
  const gates: Gate[] = [
    { name: "lint", run: ["go vet", ...pickFlags(inCi, BUILD_TAGS), ...all].join(" ") },
    { name: "test", run: ["go test", ...pickFlags(inCi, TEST_FLAGS), ...(trees.length > 0 ? trees : all)].join(" ") },
  ];
  // Today's golangci-lint refuses the settings of its first version.
  if (LINTER_SETTINGS.some((path) => /\bversion"?\s*[:=]\s*["']?2/.test(read(path) ?? "")))
    gates.push({ name: "golangci-lint", run: ["golangci-lint run", ...all].join(" ") });
  return { setup: `go mod download && ${BUILD_LIBRARY}`, prepare: embedPlaceholders(project), gates };
}

/** `./...` stops at a module's edge, so each module of a workspace is named. */
function workspaceModules(goWork = ""): string[] {
  const uses = [...goWork.replace(/\/\/.*/g, "").matchAll(/^\s*use\s*(\([^)]*\)|\S+)/gm)];
  return uses
    .flatMap(([, folders = ""]) => folders.match(/[^\s()"]+/g) ?? [])
    .filter((folder) => !/^\/|(^|\/)\.\.(\/|$)/.test(folder))
    .map((folder) => (/^\.(\/|$)/.test(folder) ? folder : `./${folder}`).replace(/\/$/, ""));
}
