import { isManifest } from "@/server/core/ecosystems/manifests";
import { proposeNode } from "@/server/core/ecosystems/node/propose";
import type { Project, Proposal } from "@/server/core/ecosystems/proposal";
import { proposePython } from "@/server/core/ecosystems/python/propose";
import { baseName, inFolder, isTestPath, within } from "@/server/core/ecosystems/test-paths";
import { quote } from "@/server/core/text/quote";
import type { Gate } from "./repo-settings";

const TOOL_SETTINGS = /^(tox\.ini|pytest\.ini|\.?mypy\.ini)$/;
const MAX_FOLDERS = 10;

/** Whether `proposeSettings` wants this file's text. */
export function informsProposal(path: string): boolean {
  return (isManifest(path) || TOOL_SETTINGS.test(baseName(path))) && path.split("/").length <= 4;
}

function proposeGo({ paths }: Project): Proposal | null {
  if (!paths.includes("go.mod")) return null;
  const gates = [
    { name: "lint", run: "go vet ./..." },
    { name: "test", run: "go test ./..." },
  ];
  // Testing one small standard package compiles the standard library once, rather than in every workspace.
  const setup = "go mod download && go test -run NONE container/ring && go vet container/ring";
  return { ecosystem: "go", setup, gates };
}

function proposeCargo({ paths }: Project): Proposal | null {
  if (!paths.includes("Cargo.toml")) return null;
  return {
    ecosystem: "rust",
    setup: "cargo fetch",
    gates: [{ name: "test", run: "cargo test --workspace --offline" }],
  };
}

/** From the repository's root or, where that has no manifest, from the folders directly under it that do. */
export function proposeSettings(options: {
  paths: string[];
  texts: Map<string, string>;
  declaredCommands: string | null;
}): { setup: string | undefined; gates: Gate[] } {
  const { paths, texts, declaredCommands } = options;
  const manifests = paths.filter((path) => isManifest(path) && !isTestPath(path)).map((path) => path.split("/"));
  const inner = manifests.flatMap(([folder = "", ...rest]) =>
    rest.length === 1 && !/^(\..*|docs?|examples?|requirements|vendor|node_modules)$/.test(folder) ? [folder] : [],
  );
  const atRoot = inner.length === 0 || manifests.some((parts) => parts.length === 1);
  const setups: string[] = [];
  const gates: Gate[] = [];
  for (const folder of atRoot ? [""] : [...new Set(inner)].slice(0, MAX_FOLDERS)) {
    const project: Project = {
      paths: paths.flatMap((path) => within(folder, path) ?? []),
      read: (path) => texts.get(inFolder(folder, path)),
      declaredCommands,
    };
    const found = [proposeNode, proposePython, proposeGo, proposeCargo].flatMap((propose) => propose(project) ?? []);
    // Beside a real project, stray test files in another language are more likely its fixtures.
    const declaredByManifest = found.filter(({ ecosystem }) =>
      project.paths.some((path) => MANIFEST_OF[ecosystem]?.test(path)),
    );
    for (const proposal of declaredByManifest.length > 0 ? declaredByManifest : found) {
      if (proposal.setup) setups.push(folder ? `(cd ${quote(folder)} && ${proposal.setup})` : proposal.setup);
      for (const gate of proposal.gates) {
        const name = folder ? `${gate.name}:${folder}` : gate.name;
        const taken = gates.some((other) => other.name === name);
        const cwd = [folder, gate.cwd].filter(Boolean).join("/");
        gates.push({ ...gate, name: taken ? `${name}:${proposal.ecosystem}` : name, ...(cwd && { cwd }) });
      }
    }
  }
  return { setup: setups.join(" && ") || undefined, gates };
}

const MANIFEST_OF: Record<string, RegExp> = {
  node: /^package\.json$/,
  python: /^(pyproject\.toml|setup\.py|requirements\.txt)$/,
  go: /^go\.mod$/,
  rust: /^Cargo\.toml$/,
};
