import { randomUUID } from "node:crypto";
import { NextRequest } from "next/server";
import { rootRouter } from "@/server/api/root-router";
import type { TeamRole } from "@/server/core/team/permissions";
import { authenticate } from "@/server/platform/auth/authenticate";
import { prisma } from "@/server/platform/db/prisma";
import { localContext } from "@/server/platform/trpc/context";
import { createApiToken } from "@/server/team/api-tokens";

export const local = rootRouter.createCaller(localContext());
export const stranger = rootRouter.createCaller({ caller: null });

/** An account with an API token. Each call of `api` is authenticated afresh, as a request is; `inBrowser` is as if they had signed in. */
export async function addPerson({ role, projectIds }: { role: TeamRole; projectIds?: string[] }) {
  const email = `${randomUUID()}@example.com`;
  const { id, name } = await prisma().user.create({
    data: { email, name: role, role, allProjects: !projectIds, projectIds },
  });
  const { token } = await createApiToken({ id, name }, "test", null);
  const request = new NextRequest("http://127.0.0.1/", { headers: { authorization: `Bearer ${token}` } });
  const inBrowser = rootRouter.createCaller(async () => {
    const { caller } = await authenticate(request);
    return { caller: caller && { ...caller, credential: { kind: "login" as const, id } } };
  });
  return { id, name, email, token, inBrowser, api: rootRouter.createCaller(() => authenticate(request)) };
}
