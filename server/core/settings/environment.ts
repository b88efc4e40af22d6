import { z } from "zod";
import { REGISTRY_KIND_NAMES, REGISTRY_KINDS } from "@/server/core/ecosystems/registry-kinds";
import { docsHostSchema, mcpServerSchema } from "@/server/core/outside/outside-settings";

const MAX_EACH = 50;
const MAX_SERVERS = 20;
const atMost = (things: string, most = MAX_EACH): string => `A project may have ${most} ${things}. Remove one first.`;
/** The sandbox's own commands depend on these. */
const RESERVED = /^(PATH|HOME|SHELL|ENV|IFS|BASH.*|LD_.*|GIT_.*)$/;

export const secretNameSchema = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,99}$/, "A variable's name is letters, digits and underscores, such as STRIPE_TEST_KEY.")
  .refine((name) => !RESERVED.test(name), "The sandbox needs that variable for itself. Choose another name.");

export const registrySchema = z
  .object({
    kind: z.enum(REGISTRY_KIND_NAMES),
    url: z
      .string()
      .trim()
      .max(2_000)
      .refine(
        (url) => /^https?:\/\/[^@/\s]+(\/[^\s?#]*)?$/i.test(url) && URL.canParse(url),
        "A registry's URL starts with https:// or http://, and holds no password or query.",
      )
      .transform((url) => new URL(url).href.replace(/\/*$/, "/")),
    /** Without one, the registry serves every package. */
    scope: z
      .string()
      .trim()
      .regex(/^@?[\w.-]{1,100}$/, "A scope looks like @acme.")
      .transform((scope) => scope.replace(/^@?/, "@"))
      .optional(),
    /** Without one, the password is sent as a bearer token. */
    username: z
      .string()
      .trim()
      .regex(/^[^:\s]{1,200}$/, "A user name holds no colon or space.")
      .optional(),
  })
  .refine(
    ({ kind, scope }) => REGISTRY_KINDS[kind].hasScopes || !scope,
    "Only an npm registry has a scope. Leave it out.",
  );
export type PrivateRegistry = z.infer<typeof registrySchema>;

/** A kind with scopes has one registry for each scope. Any other kind may have many. */
export function registryId({ kind, scope, url }: PrivateRegistry): string {
  return REGISTRY_KINDS[kind].hasScopes ? (scope ?? kind) : url;
}

export const referenceNameSchema = z
  .string()
  .trim()
  .regex(/^\w[\w.-]{0,99}$/, "A reference's name is letters, digits and dashes, such as design-system.");

/** What an admin gives a project's sandboxes and agents. Values and passwords are kept apart, encrypted. */
export const environmentSchema = z.object({
  secrets: z.array(secretNameSchema).max(MAX_EACH, atMost("secret variables")).default([]),
  registries: z.array(registrySchema).max(MAX_EACH, atMost("registries")).default([]),
  /** Each is pinned, so that a run fetches nothing and all its sandboxes see the same files. */
  references: z
    .array(
      z.object({
        name: referenceNameSchema,
        projectId: z.string(),
        origin: z.string(),
        commit: z.string().regex(/^[0-9a-f]{40}$/),
      }),
    )
    .max(MAX_EACH, atMost("references"))
    .default([]),
  // These two have no default, since the runs that earlier releases stored hold their settings without them.
  mcpServers: z
    .array(mcpServerSchema)
    .max(MAX_SERVERS, atMost("MCP servers", MAX_SERVERS))
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "Two MCP servers have one name.")
    .optional(),
  docsHosts: z.array(docsHostSchema).max(MAX_EACH, atMost("documentation hosts")).optional(),
});
export type Environment = z.infer<typeof environmentSchema>;
export type EnvironmentEntry = Required<Environment>[keyof Environment][number];

/** What tells an entry from the others of its part. */
export function entryId(entry: EnvironmentEntry): string {
  if (typeof entry === "string") return entry;
  return "name" in entry ? entry.name : registryId(entry);
}
