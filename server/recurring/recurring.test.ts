import { expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, local } from "@/e2e/support/people";
import { pool } from "@/server/platform/db/pool";
import { prisma } from "@/server/platform/db/prisma";
import { loadRun } from "@/server/platform/log/load-run";
import { readEvents } from "@/server/platform/log/read-events";
import { reveal } from "@/server/platform/log/redact";
import { recurrenceStream, runStream } from "@/server/platform/log/streams";
import { logger } from "@/server/platform/logger";
import { newId } from "@/server/platform/new-id";
import { rebuild } from "@/server/platform/projections/rebuild";
import { LOCAL_ACTOR } from "@/server/platform/trpc/context";
import { recordNewProject } from "@/server/projects/add-project";
import { changeRecurrence } from "./change-recurrence";
import { fileDueBriefs } from "./file-due-briefs";

// No worker runs here, so a run stays unfinished until it is cancelled.
useDatabase();

const DAY = 86_400_000;
/** Half a year from now, so that no real due time falls within a test. */
const schedule = `0 9 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

async function recurring({ api = local, brief = "# Tidy up\n\nRemove dead code." } = {}) {
  const projectId = newId();
  await recordNewProject({ id: projectId, actor: LOCAL_ACTOR, origin: `/${projectId}`, name: "Shop" });
  const { id } = await api.recurring.add({ projectId, brief, schedule, timeZone: "UTC" });
  return {
    id,
    projectId,
    shown: () => local.recurring.get({ id }),
    runs: () => prisma().run.findMany({ where: { projectId }, orderBy: { filedAt: "asc" } }),
    log: async () => (await readEvents({ stream: recurrenceStream(id), after: 0 })).map(({ type }) => type.slice(11)),
    /** In place of waiting. */
    comeDue: (ago = 1_000) =>
      changeRecurrence(id, ({ title, author: by }, { at }) => ({
        type: "recurrence.edited",
        data: { title, by, nextAt: at - ago },
      })),
  };
}

/** Has the database refuse some events while `task` runs, as if the worker had died before it wrote them. */
async function failing(type, task) {
  await pool().query(`ALTER TABLE "Event" ADD CONSTRAINT crash CHECK (type <> '${type}') NOT VALID`);
  await task().finally(() => pool().query(`ALTER TABLE "Event" DROP CONSTRAINT crash`));
}

test("years of missed times and workers at once give one run, unsigned, in the author's name", async () => {
  const author = await addPerson({ role: "maintainer" });
  const key = `ghp_${"a1B2".repeat(9)}`;
  const brief = `# Tidy up\n\nKeep the dummy ${key}.`;
  const one = await recurring({ api: author.api, brief });
  await fileDueBriefs();
  expect(await one.runs()).toEqual([]);

  await one.comeDue(2_000 * DAY);
  await Promise.all(Array.from({ length: 6 }, fileDueBriefs));
  await fileDueBriefs();
  const [run, ...more] = await one.runs();
  expect(more).toEqual([]);
  const state = await loadRun(run.id);
  expect(state).toMatchObject({ title: "Tidy up", autoSign: false, filedBy: { id: author.id } });
  expect(await reveal(state.brief, runStream(run.id))).toBe(brief);
  expect(await one.log()).toEqual(["added", "edited", "due", "filed"]);
  const shown = await one.shown();
  expect(shown).toMatchObject({ lastRun: { id: run.id }, skipped: null });
  expect(shown.nextAt).toBeGreaterThan(Date.now());
  expect(JSON.stringify(shown)).not.toContain(key);
});

test.each([
  ["recurrence.due", 0],
  ["run.filed", 0],
  ["recurrence.filed", 1],
])("a crash before %s, and an edit before the next look, neither lose nor double the run", async (type, filed) => {
  const one = await recurring();
  await one.comeDue();
  const warn = vi.spyOn(logger, "warn").mockImplementation(() => {});
  await failing(type, fileDueBriefs);
  warn.mockRestore();
  expect(await one.runs()).toHaveLength(filed);
  await local.recurring.edit({ id: one.id, title: "Renamed" });
  await Promise.all([fileDueBriefs(), fileDueBriefs()]);
  const runs = await one.runs();
  expect(runs).toHaveLength(1);
  const events = await readEvents({ stream: runStream(runs[0].id), after: 0 });
  expect(events.filter((event) => event.type === "run.filed")).toHaveLength(1);
  expect(await one.shown()).toMatchObject({ lastRun: { id: runs[0].id }, skipped: null });
});

test("a time is skipped, and shown as skipped, until the last run has ended", async () => {
  const one = await recurring();
  const pass = () => one.comeDue().then(fileDueBriefs);
  for (let time = 0; time < 3; time++) await pass();
  const [first, ...more] = await one.runs();
  expect(more).toEqual([]);
  expect((await one.shown()).skipped.count).toBe(2);
  await local.runs.cancel({ runId: first.id });
  await pass();
  expect(await one.runs()).toHaveLength(2);
  expect((await one.shown()).skipped).toBeNull();
});

test.each([
  ["demoted", { role: "viewer" }],
  ["deactivated", { disabledAt: new Date() }],
  ["shut out of the project", { allProjects: false }],
])("it stops when its author is %s, until somebody resumes it", async (_, data) => {
  const author = await addPerson({ role: "member" });
  const one = await recurring({ api: author.api });
  await prisma().user.update({ where: { id: author.id }, data });
  const stopped = { nextAt: null, stopped: "member may no longer file briefs in this project." };
  expect(await one.shown()).toMatchObject(stopped);
  await one.comeDue().then(fileDueBriefs);
  expect(await one.runs()).toEqual([]);
  await prisma().user.update({
    where: { id: author.id },
    data: { role: "member", disabledAt: null, allProjects: true },
  });
  expect(await one.shown()).toMatchObject(stopped);

  const heir = await addPerson({ role: "maintainer" });
  await heir.api.recurring.resume({ id: one.id });
  await one.comeDue().then(fileDueBriefs);
  expect(await one.runs()).toMatchObject([{ filedById: heir.id }]);
});

test("nothing is filed while it is paused, deleted or archived; pausing everything only puts it off", async () => {
  const [paused, deleted, archived, delayed] = await Promise.all(Array.from({ length: 4 }, () => recurring()));
  const all = [paused, deleted, archived, delayed];
  for (const each of all) await each.comeDue();
  await local.recurring.pause({ id: paused.id });
  await local.recurring.edit({ id: paused.id, timeZone: "Asia/Tokyo" });
  await local.recurring.delete({ id: deleted.id });
  await local.projects.archive({ projectId: archived.projectId });
  const counts = () => fileDueBriefs().then(() => Promise.all(all.map(async (each) => (await each.runs()).length)));
  await local.health.pause({ paused: true });
  expect(await counts()).toEqual([0, 0, 0, 0]);
  await local.health.pause({ paused: false });
  expect(await paused.shown()).toMatchObject({ nextAt: null, stopped: null, timeZone: "Asia/Tokyo" });
  await local.recurring.resume({ id: paused.id });
  expect(await counts()).toEqual([0, 0, 0, 1]);
  expect((await archived.shown()).stopped).toBe("The project was archived.");
  await expect(local.recurring.resume({ id: archived.id })).rejects.toThrow("archived");
});

test("only its author or a maintainer changes it, and nobody outside its project sees it", async () => {
  const [author, peer] = await Promise.all([addPerson({ role: "member" }), addPerson({ role: "member" })]);
  const outsider = await addPerson({ role: "maintainer", projectIds: [] });
  const { id, shown } = await recurring({ api: author.api });
  for (const verb of ["edit", "pause", "resume", "delete"]) {
    await expect(peer.api.recurring[verb]({ id }), verb).rejects.toThrow("Only member or a maintainer");
    await expect(outsider.api.recurring[verb]({ id }), verb).rejects.toThrow("There is no recurring brief");
  }
  await expect(outsider.api.recurring.get({ id })).rejects.toThrow("There is no recurring brief");
  expect(await outsider.api.recurring.list({})).toEqual([]);
  await expect(author.api.recurring.edit({ id, schedule: "*/5 * * * *" })).rejects.toThrow("more than once");
  await local.recurring.edit({ id, brief: "Do more." });
  expect(await shown()).toMatchObject({ brief: "Do more.", title: "Tidy up", cron: schedule, author: LOCAL_ACTOR });
});

test("rebuild recreates them, and their acts, from the log", async () => {
  const one = await recurring();
  await one.comeDue().then(fileDueBriefs);
  const read = () =>
    Promise.all([
      prisma().recurrence.findMany({ orderBy: { id: "asc" } }),
      prisma().act.findMany({ orderBy: [{ stream: "asc" }, { seq: "asc" }] }),
    ]);
  const before = await read();
  await rebuild();
  expect(await read()).toEqual(before);
  expect(before[1].some(({ type, projectId }) => type === "recurrence.added" && projectId === one.projectId)).toBe(
    true,
  );
});
