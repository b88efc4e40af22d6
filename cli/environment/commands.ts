import { Argument, type Command, type CommandOptions } from "commander";
import { REGISTRY_KIND_NAMES } from "@/server/core/ecosystems/registry-kinds";
import { addCommand, DEFAULT, lazy, REPO } from "../add-command";

const actions = lazy(() => import("./environment"));

export function addEnvironmentCommands(program: Command): void {
  const environment = addCommand(program, "environment", "what a project's sandboxes are given");
  const add = (usage: string, description: string, options?: CommandOptions): Command =>
    addCommand(environment, usage, description, options).requiredOption(...REPO);
  add("list", "list its secret variables, registries, references and allowed hosts", DEFAULT).action(actions.list);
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
  add("remove", "remove one, by the first two columns of the list")
    .addArgument(new Argument("<part>").choices(["secret", "registry", "reference", "host"]))
    .argument("<id>")
    .action(actions.remove);
}
