import type { Evidence } from "@/server/core/evidence/evidence";

const AUTHORS = ["planner", "plan-reviewer", "researcher", "designer", "coder", "tester"];

/** For each role that judges, the roles whose words it is kept from. */
const KEPT_FROM: Record<string, string[]> = { "plan-reviewer": ["planner"], reviewer: AUTHORS, verifier: AUTHORS };

/** A server with a command has no `url`. Each agent has its own copy of it, so it carries nothing between them. */
interface ServerRoles {
  name: string;
  url?: string;
  roles: readonly string[];
}

export interface SharedServer {
  names: string[];
  authors: string[];
  judges: string[];
}

/** The places where one role can write what its judge can read. Servers at one origin may share a store, so they count as one. */
export function sharedServers(writers: readonly ServerRoles[], readers = writers): SharedServer[] {
  const originOf = ({ url }: ServerRoles): string | undefined => URL.parse(url ?? "")?.origin;
  return [...new Set(readers.flatMap((each) => originOf(each) ?? []))].flatMap((origin) => {
    const holders = (servers: readonly ServerRoles[]): { name: string; role: string }[] =>
      servers
        .filter((each) => originOf(each) === origin)
        .flatMap(({ name, roles }) => roles.map((role) => ({ name, role })));
    const pairs = holders(readers).flatMap((judge) =>
      holders(writers)
        .filter(({ role }) => KEPT_FROM[judge.role]?.includes(role))
        .map((author) => ({ author, judge })),
    );
    if (pairs.length === 0) return [];
    return {
      names: [...new Set(pairs.flatMap(({ author, judge }) => [author.name, judge.name]))].sort(),
      authors: [...new Set(pairs.map(({ author }) => author.role))],
      judges: [...new Set(pairs.map(({ judge }) => judge.role))],
    };
  });
}

const and = new Intl.ListFormat("en-GB");
const theRoles = (roles: string[]): string => and.format([...new Set(roles)].map((role) => `the ${role}`));
const theServers = (names: string[]): string =>
  `the MCP server${names.length > 1 ? "s" : ""} ${and.format(names.map((name) => `"${name}"`))}`;

/** What an admin is told of a server's roles, or null. */
export function sharingWarning(servers: readonly ServerRoles[], name: string): string | null {
  const shared = sharedServers(servers).find(({ names }) => names.includes(name));
  if (!shared) return null;
  const others = shared.names.filter((each) => each !== name);
  const twins = others.length > 0 ? `, which has the same origin as ${theServers(others)},` : "";
  return `If this server${twins} can store text, words from ${theRoles(shared.authors)} can reach ${theRoles(shared.judges)}. Such a review is not held out, and the evidence says so.`;
}

/** `offered` counts for a judge, since the descriptions of tools can carry words too. */
export interface McpUse {
  role: string;
  server: string;
  /** Null for a server with a command. */
  origin: string | null;
  how: "offered" | "called" | "unavailable";
}

/** Adds what MCP servers did to the held-out review, by what agents really had and not by today's settings. */
export function withMcpUses(evidence: Evidence, uses: readonly McpUse[] = []): Evidence {
  const serversOf = (wanted: McpUse["how"]): ServerRoles[] =>
    [...new Set(uses.map(({ server, origin }) => JSON.stringify([server, origin])))].flatMap((key) => {
      const [name, origin] = JSON.parse(key) as [string, string | null];
      const roles = uses.filter((use) => use.how === wanted && use.server === name && use.origin === origin);
      return roles.length > 0 ? { name, url: origin ?? undefined, roles: roles.map(({ role }) => role) } : [];
    });
  const shared = sharedServers(serversOf("called"), serversOf("offered"));
  const warnings = shared.map(
    ({ names, authors, judges }) =>
      `Review may not have been held out: ${theRoles(authors)} called ${theServers(names)}, which ${theRoles(judges)} had too. Words can pass that way.`,
  );
  const consulted = serversOf("called").flatMap(({ name, url, roles }) => {
    const judges = roles.filter((role) => role in KEPT_FROM);
    if (!url || judges.length === 0) return [];
    return `The factory does not control what ${theServers([name])} told ${theRoles(judges)}. Its answers are in the run's log.`;
  });
  const missing = serversOf("unavailable").map(
    ({ name, roles }) =>
      `At least once, ${theRoles([...roles])} worked without ${theServers([name])}, which was unavailable.`,
  );
  return {
    ...evidence,
    notChecked: [...warnings, ...evidence.notChecked, ...consulted, ...missing],
    pointers: [...evidence.pointers, ...warnings.map((text) => ({ level: "look" as const, text }))],
  };
}
