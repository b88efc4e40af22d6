import { Argument, type Command, type CommandOptions } from "commander";
import { REGISTRY_KIND_NAMES } from "@/server/core/ecosystems/registry-kinds";
import { MCP_ROLES } from "@/server/core/outside/outside-settings";
import { addCommand, DEFAULT, lazy, REPO } from "../add-command";

const actions = lazy(() => import("./environment"));

export function addEnvironmentCommands(program: Command): void {
  const environment = addCommand(program, "environment", "what a project's sandboxes and agents are given");
  const add = (usage: string, description: string, options?: CommandOptions): Command =>
    addCommand(environment, usage, description, options).requiredOption(...REPO);
  add("list", "list its secret variables, registries, references, hosts and MCP servers", DEFAULT).action(actions.list);
  add("secret <name>", "set a test-only variable, reading its value from standard input").action(actions.setSecret);
  add("registry", "add a private registry, reading its password or token from standard input")
    .addArgument(new Argument("<kind>").choices(REGISTRY_KIND_NAMES))
    .argument("<url>")
    .option("--scope <scope>", "for npm; default, every package")
    .option("--username <name>", "without one, the password is sent as a bearer token")
    .action((kind, url, { repo, ...more }) => actions.setRegistry(repo, { kind, url, ...more }));
  add("reference <name> <project>", "lay in the head of another project, given by its name, at /reference/NAME").action(
    actions.setReference,
  );
  add("host <host>", "let set-up reach a host").action(actions.allowHost);
  add("mcp <name>", "add or replace an MCP server, with either --url or --command")
    .option("--roles <roles>", `who gets it, with commas between: ${MCP_ROLES.join(", ")}`)
    .option("--url <url>", "the address of a server that the worker calls")
    .option("--credential", "read its credential from standard input; without this, a stored one stays")
    .option("--no-credential", "remove its stored credential")
    .option("--header <name>", "the credential's header; without one, it is sent as a bearer token")
    .option("--command <command>", "starts a server inside each agent's sandbox")
    .option("--install <command>", "installs it under ~/.local, unless the project's dependencies have it")
    .option("--tools <names>", "the only tools that agents get, with commas between")
    .action(actions.setMcpServer);
  add("test-mcp <name>", "start or reach an MCP server, and list its tools").action(actions.testMcpServer);
  add("docs <host>", "let agents read documentation pages from a host").action(actions.addDocsHost);
  add("remove", "remove one, by the first two columns of the list")
    .addArgument(new Argument("<part>").choices(["secret", "registry", "reference", "host", "mcp", "docs"]))
    .argument("<id>")
    .action(actions.remove);
}
