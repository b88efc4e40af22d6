import { z } from "zod";
import { ROLES, type Role } from "@/server/core/library/roles";
import { webUrlSchema } from "@/server/core/settings/web-address";

/** The roles that work in a run. */
export const MCP_ROLES = ROLES.filter((role): role is Exclude<Role, "scribe"> => role !== "scribe");

/** The protocol and the connection depend on these. */
const OWN_HEADERS = /^(host|accept(-.*)?|content-.*|connection|transfer-encoding|proxy-.*|mcp-.*|last-event-id)$/i;
const CREDENTIAL_PARAMETER = /(key|token|secret|password|auth)$/i;

const commandSchema = z
  .string()
  .overwrite((text) => text.replaceAll("\r\n", "\n").trim())
  .min(1, "The command is empty. Enter one.")
  .max(4_000, "A command may have at most 4,000 characters.")
  .refine((text) => !text.includes("\0"), "A command cannot hold a NUL character.");

const urlSchema = webUrlSchema
  .refine(
    (url) => ![...new URL(url).searchParams.keys()].some((name) => CREDENTIAL_PARAMETER.test(name)),
    "Everyone in the project can read the address. Take the key out of it, and give that as the credential.",
  )
  .transform((url) => new URL(url).href.replace(/#.*/, ""));

/** A server has either a `url` or a `command`. */
export const mcpServerSchema = z
  .object({
    name: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[a-z][a-z0-9-]{0,19}$/, "A server's name is up to 20 letters, digits and dashes, such as tracker.")
      // An outside harness knows Millwright's own tools by this prefix.
      .refine((name) => !name.startsWith("millwright"), "That name is Millwright's own. Choose another."),
    /** With none, the server can be tested and no agent has it. */
    roles: z
      .array(z.enum(MCP_ROLES, `A role is one of ${MCP_ROLES.join(", ")}.`))
      .transform((given) => MCP_ROLES.filter((role) => given.includes(role))),
    /** The only tools that agents get, by the server's own names. */
    tools: z.array(z.string().trim().min(1).max(200)).min(1).max(200).optional(),
    url: urlSchema.optional(),
    /** Without one, the credential is sent as a bearer token. */
    header: z
      .string()
      .trim()
      .regex(/^[\w-]{1,100}$/, "A header's name looks like X-Api-Key.")
      .refine((name) => !OWN_HEADERS.test(name), "That header cannot carry a credential. Choose another.")
      .optional(),
    hasCredential: z.boolean().optional(),
    command: commandSchema.optional(),
    /** Installs it under `~/.local`, unless the project's dependencies have it. */
    install: commandSchema.optional(),
  })
  .refine(({ url, command }) => !url !== !command, "Give the server either an address or a command.")
  .refine(({ url, install }) => !(url && install), "Only a server with a command is installed. Leave that out.")
  .refine(({ command, header }) => !(command && header), "Only a server with an address has a header. Leave it out.");
export type McpServer = z.infer<typeof mcpServerSchema>;

/** One line for a list of servers. */
export function describeServer({ url, command, hasCredential, roles, tools }: McpServer): string {
  const parts = [url ?? command, hasCredential && "with a credential", tools && `only ${tools.join(", ")}`];
  return [...parts, roles.length > 0 ? `for ${roles.join(", ")}` : "for no role yet"].filter(Boolean).join(" · ");
}

const HOST = /^(\*\.([\w-]+\.)+[\w-]+|([\w-]+\.)*[\w-]+|\[[\da-f:]+\])(:\d+)?$/;

/** The address of a site's front page is taken for its host. */
export const docsHostSchema = z
  .string()
  .trim()
  .max(300)
  .overwrite((text) => text.replace(/^https?:\/\//i, "").replace(/\/$/, ""))
  .transform((text, context) => {
    const url = /[/?#@\\]/.test(text) ? null : URL.parse(`https://${text}`);
    if (url && HOST.test(url.host)) return url.host;
    context.addIssue("Enter a whole host with no path, such as docs.python.org or *.readthedocs.io.");
    return z.NEVER;
  });
