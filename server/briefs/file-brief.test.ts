import { expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { projectRow } from "@/e2e/support/projection-rows";
import { loadRun } from "@/server/platform/log/load-run";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { LOCAL_ACTOR as actor } from "@/server/platform/trpc/context";
import { readProject } from "@/server/projects/read-project";
import { archiveProject, updateProject } from "@/server/projects/update-project";
import { fileBrief } from "./file-brief";

vi.mock("@/server/platform/queue/await-job");
vi.mock("@/server/platform/queue/wake-jobs");
vi.mock("@/server/projects/read-project", { spy: true });
useDatabase();

const file = (projectId) => fileBrief({ actor, projectId, brief: "Add a." });

test("a project that is archived during the readiness check takes no brief", async () => {
  const { id: projectId } = await projectRow(newId());
  awaitJob.mockImplementationOnce(() => archiveProject({ actor, projectId }));
  await expect(file(projectId)).rejects.toThrow("The project is archived.");
});

test("a run gets settings that changed just before it existed", async () => {
  const { id: projectId } = await projectRow(newId());
  const stale = await readProject(projectId);
  await updateProject({ actor, projectId, settings: { secondApprover: true } });
  readProject.mockResolvedValueOnce(stale).mockResolvedValueOnce(stale);
  const { runId } = await file(projectId);
  expect((await loadRun(runId)).policy.secondApprover).toBe(true);
});

test("only a merged run of the same project can be followed up", async () => {
  const [{ id: projectId }, other] = [await projectRow(newId()), await projectRow(newId())];
  const { runId: follows } = await file(projectId);
  const followUp = (id) => fileBrief({ actor, projectId: id, brief: "Add b.", follows });
  await expect(followUp(projectId)).rejects.toThrow("has not been merged");
  await expect(followUp(other.id)).rejects.toThrow(`This project has no run "${follows}"`);
});
