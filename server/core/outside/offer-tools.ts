import { createHash } from "node:crypto";
import type { DescribedTool } from "@/server/core/agents/turn";
import { tally } from "@/server/core/gates/reports/test-names";
import { mapText } from "@/server/core/secrets/map-text";
import { shorten } from "@/server/core/text/format";
import { storable } from "@/server/core/text/storable";
import type { McpServer } from "./outside-settings";
import { portableSchema } from "./portable-schema";

/** Providers take 64 characters, and an outside harness puts `mcp__millwright__` in front. */
const MAX_NAME = 47;
/** OpenAI takes 128 tools, and an outside harness brings its own. */
const MAX_TOOLS = 80;
const MAX_DESCRIPTION = 2_000;
const MAX_TOOL_CHARACTERS = 20_000;
const MAX_ALL_CHARACTERS = 150_000;
/** Anthropic's rule for the names of a tool's arguments. */
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

export interface ListedTool {
  name: string;
  description?: unknown;
  inputSchema?: unknown;
}

export interface OfferedTool extends DescribedTool {
  server: string;
  /** What its server calls it. */
  original: string;
}

export interface ToolOffer {
  tools: OfferedTool[];
  leftOut: { server: string; original: string; reason: string }[];
}

type Listing = Pick<McpServer, "name" | "tools"> & { listed: ListedTool[] };

const byName = (a: { name: string }, b: { name: string }): number => Number(a.name > b.name) - Number(a.name < b.name);

/** No built-in tool starts with `mcp_`. Codex renames a tool that has a dash, so only underscores are used. */
function plainName(server: string, original: string): string {
  return `mcp_${server}_${original}`.replace(/[\W_]+/g, "_");
}

function hashedName(server: string, original: string): string {
  const hash = createHash("sha256")
    .update(JSON.stringify([server, original]))
    .digest("hex")
    .slice(0, 8);
  return `${plainName(server, original).slice(0, MAX_NAME - hash.length - 1)}_${hash}`;
}

/** The servers' tools as an agent gets them. The order does not depend on a server's own, so providers' caches hit. */
export function offerTools(servers: readonly Listing[]): ToolOffer {
  const offer: ToolOffer = { tools: [], leftOut: [] };
  const wanted = servers.toSorted(byName).flatMap(({ name: server, tools: chosen, listed }) => {
    const unique = new Map(listed.map((tool) => [tool.name, tool]));
    for (const original of chosen ?? [])
      if (!unique.has(original)) offer.leftOut.push({ server, original, reason: "the server has no such tool" });
    const kept = [...unique.values()].filter(({ name }) => chosen?.includes(name) ?? true);
    return kept.sort(byName).map((tool) => ({ server, tool, plain: plainName(server, tool.name) }));
  });
  const uses = tally(wanted.map(({ plain }) => plain));

  let room = MAX_ALL_CHARACTERS;
  function add({ server, tool, plain }: (typeof wanted)[number]): string | null {
    if (offer.tools.length >= MAX_TOOLS) return `an agent gets at most ${MAX_TOOLS} tools from MCP servers`;
    const name = plain.length <= MAX_NAME && uses.get(plain) === 1 ? plain : hashedName(server, tool.name);
    const said = typeof tool.description === "string" ? tool.description.trim() : "";
    const description = storable(shorten(said || `A tool of the MCP server ${server}.`, MAX_DESCRIPTION));
    const inputSchema = mapText(portableSchema(tool.inputSchema), storable);
    const size = description.length + JSON.stringify(inputSchema).length;
    if (offer.tools.some((each) => each.name === name)) return "another tool has its name";
    if (!Object.keys(inputSchema.properties as object).every((key) => ARGUMENT_NAME.test(key)))
      return "providers refuse the name of one of its arguments";
    if (size > MAX_TOOL_CHARACTERS) return "its schema is over 20,000 characters";
    if (size > room) return "the tools together are over 150,000 characters";
    room -= size;
    offer.tools.push({ name, description, inputSchema, server, original: tool.name });
    return null;
  }
  for (const each of wanted) {
    const reason = add(each);
    if (reason) offer.leftOut.push({ server: each.server, original: shorten(each.tool.name, 100), reason });
  }
  return offer;
}
