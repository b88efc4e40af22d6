import { createTwoFilesPatch } from "diff";
import type { z } from "zod";
import type { partSchema } from "@/server/agents/assign-agent";
import type { SavedAgent } from "@/server/agents/save-agent";
import { readTextFile } from "../read-text-file";
import { withClient } from "../runs/client";
import { say, sayOfProject, table } from "./output";

function describeSaved({ name, number, changed }: SavedAgent): string {
  return changed ? `Saved ${name} as version ${number}.` : `${name} is unchanged, at version ${number}.`;
}

export function list(name?: string): Promise<void> {
  return say(async ({ agents }) => {
    if (!name) {
      const all = await agents.list.query();
      return table(
        all.map((each) => [each.name, each.builtIn ? "built-in" : `version ${each.number}`, each.description]),
      );
    }
    const { versions } = await agents.get.query({ name });
    return table(
      versions.map(({ number, version, at, byName, restores }) => [
        number,
        version,
        at?.toISOString() ?? "built-in",
        byName ?? "",
        restores ? `restores ${restores}` : "",
      ]),
    );
  });
}

export async function importAgent(file: string): Promise<void> {
  const text = await readTextFile(file);
  return say(async ({ agents }) => describeSaved(await agents.save.mutate({ text, file })));
}

export async function exportAgent(name: string, number?: number): Promise<void> {
  const { text } = await withClient({ worker: false }, ({ agents }) => agents.read.query({ name, number }));
  await new Promise((written) => process.stdout.write(text, written));
}

export function diff(name: string, from: number, to?: number): Promise<void> {
  return say(async ({ agents }) => {
    const [a, b] = await Promise.all([
      agents.read.query({ name, number: from }),
      agents.read.query({ name, number: to }),
    ]);
    return createTwoFilesPatch(`${name}@${a.number}`, `${name}@${b.number}`, a.text, b.text).trimEnd();
  });
}

export function rollBack(name: string, number: number): Promise<void> {
  return say(async ({ agents }) => describeSaved(await agents.rollBack.mutate({ name, number })));
}

export function archive(name: string): Promise<void> {
  return say(({ agents }) => agents.archive.mutate({ name }).then(() => `Archived ${name}.`));
}

type PartOptions = Omit<z.input<typeof partSchema>, "name"> & { repo: string };

export function use(name: string, { repo, ...part }: PartOptions): Promise<void> {
  return sayOfProject({ repo, add: !part.remove }, async ({ agents }, projectId) => {
    await agents.cast.mutate({ projectId, name, ...part });
    const { roles, specialists, reviewers } = await agents.casting.query({ projectId });
    const parts = [
      ...Object.entries(roles),
      ...specialists.map((agent) => ["specialist", agent]),
      ...reviewers.map(({ agent, paths }) => ["extra-reviewer", agent, paths.join(" ")]),
    ];
    return table(parts) || "The project uses only the built-in agents.";
  });
}
