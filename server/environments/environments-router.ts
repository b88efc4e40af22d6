import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { docsHostSchema, mcpServerSchema } from "@/server/core/outside/outside-settings";
import {
  environmentSchema,
  referenceNameSchema,
  registrySchema,
  secretNameSchema,
} from "@/server/core/settings/environment";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import {
  addDocsHost,
  removeFromEnvironment,
  setMcpServer,
  setReference,
  setRegistry,
  setSecret,
} from "./change-environment";

const manage = procedure("manage-projects");
const project = z.object({ projectId: z.string() });
const edit = project.extend(editFields(environmentSchema));
const hidden = z
  .string()
  .overwrite((text) => text.replaceAll("\r\n", "\n").trim())
  .min(1, "The value is empty. Enter one.")
  .max(20_000, "A value may have at most 20,000 characters.")
  .refine((text) => !text.includes("\0"), "A value cannot hold a NUL character. Encode it as base64.");
const credential = hidden.regex(/^[ -~]*$/, "A credential is one line of plain ASCII, as it goes in a header.");

export const environmentsRouter = router({
  setSecret: manage
    .input(edit.extend({ name: secretNameSchema, value: hidden }))
    .mutation(({ ctx: { actor }, input }) => setSecret({ actor, ...input })),
  setRegistry: manage
    .input(edit.extend({ registry: registrySchema, password: hidden }))
    .mutation(({ ctx: { actor }, input }) => setRegistry({ actor, ...input })),
  setReference: manage
    .input(edit.extend({ name: referenceNameSchema, referenceId: z.string() }))
    .mutation(({ ctx: { actor }, input }) => setReference({ actor, ...input })),
  setMcpServer: manage
    .input(edit.extend({ server: mcpServerSchema, credential: credential.nullish() }))
    .mutation(({ ctx: { actor }, input }) => setMcpServer({ actor, ...input })),
  testMcpServer: manage
    .input(project.extend({ name: z.string().max(100) }))
    .mutation(({ input }) => awaitJob("try-mcp-server", input)),
  addDocsHost: manage
    .input(project.extend({ host: docsHostSchema }))
    .mutation(({ ctx: { actor }, input }) => addDocsHost({ actor, ...input })),
  remove: manage
    .input(project.extend({ part: environmentSchema.keyof(), id: z.string().max(2_000) }))
    .mutation(({ ctx: { actor }, input }) => removeFromEnvironment({ actor, ...input })),
  testConnection: manage.input(project).mutation(({ input }) => awaitJob("read-head", input)),
});
