import { Argument, type Command } from "commander";
import { REGISTRY_KIND_NAMES } from "@/server/core/ecosystems/registry-kinds";
import { addCommand, REPO } from "../add-command";

const load = (): Promise<typeof import("./environment")> => import("./environment");

export function addEnvironmentCommands(program: Command): void {
  const environment = addCommand(program, "environment", "what a project's sandboxes are given");
  environment
    .command("list", { isDefault: true })
    .description("list its secret variables, registries, references and allowed hosts")
    .requiredOption(...REPO)
    .action(async (options) => (await load()).list(options));
  addCommand(environment, "secret <name>", "set a test-only variable, reading its value from standard input")
    .requiredOption(...REPO)
    .action(async (name, { repo }) => (await load()).setSecret({ repo, name }));
  addCommand(environment, "registry", "add a private registry, reading its password or token from standard input")
    .addArgument(new Argument("<kind>").choices(REGISTRY_KIND_NAMES))
    .argument("<url>")
    .requiredOption(...REPO)
    .option("--scope <scope>", "for npm; default, every package")
    .option("--username <name>", "without one, the password is sent as a bearer token")
    .action(async (kind, url, { repo, ...more }) => (await load()).setRegistry(repo, { kind, url, ...more }));
  addCommand(
    environment,
    "reference <name> <project>",
    "lay in the head of another project, given by its name, at /reference/NAME",
  )
    .requiredOption(...REPO)
    .action(async (name, project, { repo }) => (await load()).setReference({ repo, name, project }));
  addCommand(environment, "host <host>", "let set-up reach a host")
    .requiredOption(...REPO)
    .action(async (host, { repo }) => (await load()).allowHost({ repo, host }));
  addCommand(environment, "remove", "remove one, by the first two columns of the list")
    .addArgument(new Argument("<part>").choices(["secret", "registry", "reference", "host"]))
    .argument("<id>")
    .requiredOption(...REPO)
    .action(async (part, id, { repo }) => (await load()).remove({ repo, part, id }));
}
