import { initTRPC, type TRPCDefaultErrorShape } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import superjson from "superjson";
import type { EditConflict } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { can, leastRole, type Permission } from "@/server/core/team/permissions";
import { checkInput } from "./check-input";
import type { Context } from "./context";
import { explainError } from "./explain-error";
import { hideSecrets } from "./hide-secrets";

export interface Meta {
  permission: Permission | "public";
}

const t = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    transformer: superjson,
    sse: { ping: { enabled: true, intervalMs: 15_000 }, client: { reconnectAfterInactivityMs: 40_000 } },
    errorFormatter({ error: raw }): TRPCDefaultErrorShape & { data: { overwrite?: string } } {
      const error = explainError(raw);
      const unforeseen = error.code === "INTERNAL_SERVER_ERROR";
      const overwrite = (error.cause as Partial<EditConflict> | undefined)?.overwrite;
      return {
        code: TRPC_ERROR_CODES_BY_KEY[error.code],
        message: unforeseen ? "Something went wrong on the server. Try again; its log has the cause." : error.message,
        data: { code: error.code, httpStatus: getHTTPStatusCodeFromError(error), ...(overwrite && { overwrite }) },
      };
    },
  });

export const router = t.router;

// Callers in the same process never pass the formatter.
const explained = t.procedure.use(async ({ next }) => {
  const result = await next();
  if (!result.ok) throw explainError(result.error);
  return result;
});

/** For what happens before a person is signed in. */
export const publicProcedure = explained.meta({ permission: "public" });

const signedIn = explained
  .use(async ({ ctx: { caller }, meta, getRawInput, next }) => {
    if (!caller) throw new MillwrightError("unauthorized", "Sign in, or send a valid API token.");
    const permission = meta?.permission as Permission;
    if (!can(caller.role, permission)) {
      throw new MillwrightError(
        "forbidden",
        `This needs the ${leastRole(permission)} role, and yours is ${caller.role}. Ask someone who has it.`,
      );
    }
    await checkInput(await getRawInput(), caller.projectIds);
    return next({ ctx: caller });
  })
  .use(hideSecrets);

/** A procedure for those who hold `permission`. A `projectId` or `runId` in its input must be one that they can see. */
export function procedure(permission: Permission): typeof signedIn {
  return signedIn.meta({ permission });
}
