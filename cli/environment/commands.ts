import { Argument, type Command } from "commander";
import { REGISTRY_KIND_NAMES } from "@/server/core/ecosystems/registry-kinds";
import { addCommand, DEFAULT, lazy, REPO } from "../add-command";

const actions = lazy(() => import("./environment"));

export function addEnvironmentCommands(program: Command): void {
  const environment = addCommand(program, "environment", "what a project's sandboxes are given");
  addCommand(environment, "list", "list its secret variables, registries, references and allowed hosts", DEFAULT)
    .requiredOption(...REPO)
    .action(actions.list);
  addCommand(environment, "secret <name>", "set a test-only variable, reading its value from standard input")
    .requiredOption(...REPO)
    .action(actions.setSecret);
  addCommand(environment, "registry", "add a private registry, reading its password or token from standard input")
    .addArgument(new Argument("<kind>").choices(REGISTRY_KIND_NAMES))
    .argument("<url>")
    .requiredOption(...REPO)
    .option("--scope <scope>", "for npm; default, every package")
    .option("--username <name>", "without one, the password is sent as a bearer token")
    .action((kind, url, { repo, ...more }) => actions.setRegistry(repo, { kind, url, ...more }));
  addCommand(
    environment,
    "reference <name> <project>",
    "lay in the head of another project, given by its name, at /reference/NAME",
  )
    .requiredOption(...REPO)
    .action(actions.setReference);
  addCommand(environment, "host <host>", "let set-up reach a host")
    .requiredOption(...REPO)
    .action(actions.allowHost);
  addCommand(environment, "remove", "remove one, by the first two columns of the list")
    .addArgument(new Argument("<part>").choices(["secret", "registry", "reference", "host"]))
    .argument("<id>")
    .requiredOption(...REPO)
    .action(actions.remove);
}
