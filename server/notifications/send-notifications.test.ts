import { Webhook } from "standardwebhooks";
import { beforeEach, expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { local } from "@/e2e/support/people";
import { projectRow, runRow } from "@/e2e/support/projection-rows";
import { startReceiver } from "@/e2e/support/receiver";
import { prisma } from "@/server/platform/db/prisma";
import { sendNotifications } from "./send-notifications";

useDatabase();

let receiver: Awaited<ReturnType<typeof startReceiver>>;
let run: Awaited<ReturnType<typeof runRow>>;
beforeEach(async () => {
  await prisma().channel.deleteMany();
  await prisma().inboxItem.deleteMany();
  run = await runRow({ projectId: (await projectRow("shop")).id, title: "Add search" });
  receiver = await startReceiver();
  return receiver.close;
});

const addChannel = (fields) =>
  local.notifications.add({ kind: "webhook", name: "Team", url: `${receiver.url}/private-path`, ...fields });
const need = (fields) =>
  prisma().inboxItem.create({
    data: {
      runId: run.id,
      projectId: run.projectId,
      key: "sign",
      kind: "sign",
      title: "Sign the plan",
      detail: "",
      at: new Date(),
      ...fields,
    },
  });
const makeDue = () => prisma().delivery.updateMany({ where: { dueAt: { not: null } }, data: { dueAt: new Date(0) } });

test("each item is sent once, signed, however many workers send at once", async () => {
  const { signingKey } = await addChannel();
  for (const key of ["a", "b", "c"]) await need({ key });
  // A claim waits on its channel's row, so holding that has both senders choose the same item.
  const { sending } = await prisma().$transaction(
    async (tx) => {
      await tx.$executeRaw`SELECT FROM "Channel" FOR UPDATE`;
      const sending = Promise.all([sendNotifications(), sendNotifications()]);
      const blocked = () =>
        prisma()
          .$queryRaw`SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await expect.poll(blocked, { timeout: 30_000 }).toHaveLength(2);
      return { sending };
    },
    { timeout: 60_000 },
  );
  await sending;
  await makeDue();
  await sendNotifications();
  expect(receiver.requests).toHaveLength(3);
  const [{ body, headers }] = receiver.requests;
  expect(new Webhook(signingKey).verify(body, headers)).toMatchObject({
    type: "person.needed",
    data: {
      kind: "sign",
      title: "Sign the plan",
      url: expect.stringContaining(`/runs/${run.id}`),
      run: { title: "Add search" },
      project: { name: "shop" },
    },
  });
  expect(JSON.stringify([await local.notifications.list(), await local.audit.list({})])).not.toContain("private-path");
});

test("a failure waits, is tried again under the same id, and follows no redirect", async () => {
  await addChannel();
  await need();
  receiver.answer.status = 307;
  await sendNotifications();
  await sendNotifications();
  expect(receiver.requests).toHaveLength(1);
  expect((await local.notifications.list())[0].lastError).toMatch(/status 307/);
  receiver.answer.status = 204;
  await makeDue();
  await sendNotifications();
  expect(receiver.requests[1].headers["webhook-id"]).toBe(receiver.requests[0].headers["webhook-id"]);
  expect((await local.notifications.list())[0].lastError).toBeNull();
});

test("an item that was answered is not tried again, and one that opens again is new", async () => {
  await addChannel();
  const { at } = await need();
  receiver.answer.status = 500;
  await sendNotifications();
  await prisma().inboxItem.deleteMany();
  await makeDue();
  await sendNotifications();
  expect(receiver.requests).toHaveLength(1);
  await need({ at: new Date(at.getTime() + 1) });
  await sendNotifications();
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
});

test("a channel hears nothing from before it was added, or from another project", async () => {
  await addChannel({ projectId: run.projectId });
  await need({ key: "old", at: new Date(0) });
  await need({ key: "elsewhere", projectId: (await projectRow("other")).id });
  await need({ title: "The one" });
  await sendNotifications();
  expect(receiver.requests.map(({ body }) => JSON.parse(body).data.title)).toEqual(["The one"]);
});

test("a model's words stay text in Slack", async () => {
  await addChannel({ kind: "slack" });
  await need({ title: "<!channel> & more" });
  await sendNotifications();
  expect(receiver.requests[0].body).not.toContain("<!channel>");
  expect(JSON.parse(receiver.requests[0].body).text).toBe("&lt;!channel&gt; &amp; more");
});

test("a long question stays text in Slack, and fits its section", async () => {
  await addChannel({ kind: "slack" });
  await need({ key: "question:Q1", kind: "question", subject: "Q1", detail: `Tell <!channel>? ${"&".repeat(1_900)}` });
  await sendNotifications();
  const { text } = JSON.parse(receiver.requests[0].body).blocks[1].text;
  expect(text).toMatch(/^Tell &lt;!channel&gt;\? &amp;/);
  expect(text.length).toBeLessThanOrEqual(3_000);
});

test("an agent's question is sent with its item, and what a command printed is not", async () => {
  await addChannel();
  await need({ key: "question:Q1", kind: "question", subject: "Q1", detail: "Which currency?" });
  await need({ key: "question", kind: "question", detail: "npm ERR!" });
  await sendNotifications();
  expect(receiver.requests.flatMap(({ body }) => JSON.parse(body).data.question ?? [])).toEqual(["Which currency?"]);
});
