import { randomUUID } from "node:crypto";
import type { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";

// For testing what reads the projections: rows put straight into them, with no log behind.

export function projectRow(name: string) {
  return prisma().project.create({
    data: { id: randomUUID(), name, origin: `/${randomUUID()}`, settings: {}, archived: false, createdAt: new Date() },
  });
}

export function runRow(run: Partial<Prisma.RunCreateInput> & { projectId: string }) {
  const at = new Date();
  const filed = {
    id: randomUUID(),
    title: "A brief",
    status: "building",
    filedById: "local",
    filedByName: "Local",
    filedAt: at,
    updatedAt: at,
  };
  return prisma().run.create({ data: { ...filed, issuesTotal: 0, issuesMerged: 0, tokens: 0, state: {}, ...run } });
}
