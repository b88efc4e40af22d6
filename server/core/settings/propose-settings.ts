import { commandsInFolder, informsCi, readCi } from "@/server/core/ci/read-ci";
import { ECOSYSTEMS, INSTALL_FOLDERS } from "@/server/core/ecosystems";
import type { ProjectFolder, ProposedSetup } from "@/server/core/ecosystems/ecosystem";
import { isManifest } from "@/server/core/ecosystems/manifests";
import { fileMatcher, inFolder, within } from "@/server/core/ecosystems/paths";
import { isTestPath } from "@/server/core/ecosystems/sources";
import { findRunners } from "@/server/core/gates/commands/find-runners";
import { quote } from "@/server/core/text/quote";
import type { Gate } from "./repo-settings";

const isToolSettings = fileMatcher(ECOSYSTEMS.flatMap(({ proposal }) => proposal?.reads ?? []));
const NO_PROJECT = /^(\..*|docs?|examples?|requirements|vendor)$/;
const MAX_FOLDERS = 10;

/** Whether `proposeSettings` wants this file's text. */
export function informsProposal(path: string): boolean {
  return ((isManifest(path) || isToolSettings(path)) && path.split("/").length <= 4) || informsCi(path);
}

/** From the repository's root or, where that has no manifest, from the folders directly under it that do. */
export function proposeSettings(options: {
  paths: string[];
  texts: Map<string, string>;
  declaredCommands: string | null;
}): ProposedSetup {
  const { paths, texts, declaredCommands } = options;
  const manifests = paths.filter((path) => isManifest(path) && !isTestPath(path)).map((path) => path.split("/"));
  const inner = manifests.flatMap(([folder = "", ...rest]) =>
    rest.length === 1 && !NO_PROJECT.test(folder) && !INSTALL_FOLDERS.includes(folder) ? [folder] : [],
  );
  const atRoot = inner.length === 0 || manifests.some((parts) => parts.length === 1);
  const setups: string[] = [];
  const prepares: string[] = [];
  const chosen: ProposedSetup[] = [];
  const gates: Gate[] = [];
  const folders = atRoot ? [""] : [...new Set(inner)].slice(0, MAX_FOLDERS);
  const ci = readCi({ paths, read: (path) => texts.get(path) }, folders);
  for (const folder of folders) {
    const project: ProjectFolder = {
      paths: paths.flatMap((path) => within(folder, path) ?? []),
      read: (path) => texts.get(inFolder(folder, path)),
      declaredCommands,
      ciCommands: commandsInFolder(ci, folder),
      isTestPath,
      startsRunner: (gate, manifest) => findRunners(gate, manifest).invocations.length > 0,
    };
    const found = ECOSYSTEMS.flatMap(({ name, proposal }) => {
      const proposed = proposal?.propose(project);
      const isMarked = proposal?.markers.some((marker) => project.paths.includes(marker));
      return proposed ? [{ ...proposed, ecosystem: name, isMarked }] : [];
    });
    // Beside a real project, stray test files in another language are more likely its fixtures.
    const marked = found.filter(({ isMarked }) => isMarked);
    for (const proposal of marked.length > 0 ? marked : found) {
      const there = (command: string): string => (folder ? `(cd ${quote(folder)} && ${command})` : command);
      chosen.push(proposal);
      if (proposal.setup) setups.push(there(proposal.setup));
      if (proposal.prepare) prepares.push(there(proposal.prepare));
      for (const gate of proposal.gates) {
        const name = folder ? `${gate.name}:${folder}` : gate.name;
        const taken = gates.some((other) => other.name === name);
        const cwd = [folder, gate.cwd].filter(Boolean).join("/");
        gates.push({ ...gate, name: taken ? `${name}:${proposal.ecosystem}` : name, ...(cwd && { cwd }) });
      }
    }
  }
  return {
    setup: setups.join(" && ") || null,
    gates,
    prepare: prepares.join(" && ") || undefined,
    packages: [...new Set(chosen.flatMap(({ packages = [] }) => packages))],
    env: Object.fromEntries(chosen.flatMap(({ env = {} }) => Object.entries(env))),
    services: [...new Set(chosen.flatMap(({ services = [] }) => services))],
  };
}
