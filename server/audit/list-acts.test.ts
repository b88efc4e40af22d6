import { expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { listActs } from "./list-acts";

useDatabase();

test("pages have every act once, newest first, though all share one instant", async () => {
  for (let index = 0; index < 60; index++) {
    await recordAct({
      actor: { id: `p${index % 2}`, name: "Ada" },
      type: "token.created",
      data: { index, name: "x".repeat(500) },
    });
  }
  await prisma().act.updateMany({ data: { at: new Date() } });
  const first = await listActs({});
  const second = await listActs({ cursor: first.next });
  expect([...first.acts, ...second.acts].map(({ details }) => Number(details.index))).toEqual(
    Array.from({ length: 60 }, (_, index) => 59 - index),
  );
  expect(second.next).toBeNull();
  expect(first.acts[0].details).toEqual({ index: "59", name: `${"x".repeat(400)}…` });
  expect((await listActs({ actorId: "p1" })).acts).toHaveLength(30);
  expect((await listActs({ projectId: "none" })).acts).toEqual([]);
});
