import type { Survey } from "@/server/core/run/plan/state";
import { withKeptSettings } from "@/server/core/settings/kept-settings";
import { readEarlierRuns } from "@/server/projects/read-earlier-runs";
import { readTestFiles } from "@/workers/gates/count-test-files";
import { readSettings } from "@/workers/gates/read-settings";
import type { Repository } from "@/workers/git/repository";
import { readInFile } from "./settings-file";

type ProjectSettings = Awaited<ReturnType<typeof readSettings>> &
  Required<Pick<Survey, "inFile" | "kept" | "lacksGates">>;

/** A project's settings at a commit: the repository's, under what earlier signatures have kept. */
export async function readProjectSettings(options: {
  projectId: string;
  repository: Repository;
  commit: string;
}): Promise<ProjectSettings> {
  const { projectId, repository, commit } = options;
  const read = await readSettings({ repository, commit });
  const [inFile, earlier] = await Promise.all([readInFile(repository, commit), readEarlierRuns(projectId)]);
  const { settings, kept } = withKeptSettings({ settings: read.settings, inFile }, earlier);
  const lacksGates =
    read.proposed && settings.gates.length === 0 && (await readTestFiles(repository, commit)).length > 0;
  return { ...read, settings, inFile, kept, lacksGates };
}
