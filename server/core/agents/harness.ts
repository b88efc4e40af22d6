import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { providerOf } from "@/server/core/models/endpoint";
import { PROVIDER_TABLE, type Provider } from "@/server/core/models/providers";
import { providersServing } from "./wire-route";

const command = z.string().trim().min(1).max(4_000);
const version = z.string().regex(/^\d[\w.-]{0,39}$/, "use a version such as 2.1.0");

/** Who does a role's work. `attended` is a person's own interactive agent, which needs no model on the server. */
export const harnessChoiceSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("built-in") }),
  z.strictObject({ kind: z.literal("attended") }),
  z.strictObject({ kind: z.literal("claude-code"), version: version.optional() }),
  z.strictObject({ kind: z.literal("codex"), version: version.optional() }),
  z.strictObject({
    kind: z.literal("acp"),
    /** Starts the agent on standard input and output. */
    command,
    /** Installs it under `~/.local`, unless the sandbox's image has it. */
    install: command.optional(),
    env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string().max(20_000)).optional(),
  }),
]);
export type HarnessChoice = z.infer<typeof harnessChoiceSchema>;

/** An outside agent that does a role's work in place of the built-in loop. */
export type Harness = Exclude<HarnessChoice, { kind: "built-in" | "attended" }>;

/** The versions that the tests run. */
const PACKAGES = {
  "claude-code": { name: "@anthropic-ai/claude-code", tested: "2.1.358" },
  codex: { name: "@openai/codex", tested: "0.177.4" },
};

/** What puts the harness in a workspace. */
export function installCommand(harness: Harness): string | undefined {
  if (harness.kind === "acp") return harness.install;
  const { name, tested } = PACKAGES[harness.kind];
  return `npm install --global --prefix ~/.local ${name}@${harness.version ?? tested}`;
}

/** Codex offers Millwright's tools in a namespace, which these servers drop or rename. */
const WITHOUT_NAMESPACES: Provider[] = ["ollama", "llama-cpp"];

const USABLE: Record<Harness["kind"], { title: string; providers: Provider[] }> = {
  "claude-code": { title: "Claude Code", providers: providersServing("messages") },
  codex: {
    title: "Codex",
    providers: providersServing("responses").filter((provider) => !WITHOUT_NAMESPACES.includes(provider)),
  },
  // Every provider that serves any of the protocols serves this one.
  acp: { title: "An ACP agent", providers: providersServing("chat") },
};

/** Why this harness cannot use this model. The address matters where it is that of a known host. */
export function harnessProblem({ kind }: Harness, id: string, baseUrl?: string): string | null {
  const { title, providers } = USABLE[kind];
  const provider = providerOf({ id, baseUrl });
  if (providers.includes(provider)) return null;
  const server = PROVIDER_TABLE[provider].title;
  const cause = WITHOUT_NAMESPACES.includes(provider)
    ? `${server} does not take its tools`
    : `the gateway cannot reach ${server} in its protocol`;
  return `${title} cannot use ${id}, as ${cause}. Choose another harness, or a model of one of these: ${providers.join(", ")}.`;
}

/** The roles whose work is a run's own. Any other always uses the built-in loop. */
export const HARNESS_ROLES = [
  "triager",
  "setup",
  "planner",
  "plan-reviewer",
  "coder",
  "reviewer",
  "verifier",
  "tester",
];

/** Reads a harness's name, or the JSON of one that has options. */
export function parseHarness(text: string, source: string): HarnessChoice {
  const given = text.trim();
  try {
    return harnessChoiceSchema.parse(given.startsWith("{") ? JSON.parse(given) : { kind: given.toLowerCase() });
  } catch {
    throw new MillwrightError(
      "invalid",
      `${source} is not a harness. Write built-in, attended, claude-code, codex, or JSON such as {"kind": "acp", "command": "my-agent acp"}.`,
    );
  }
}
