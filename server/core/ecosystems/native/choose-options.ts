import { ciCalls } from "../ci-flags";
import type { ProjectFolder } from "../ecosystem";
import { asObject, readObject, tableAt } from "../read-config";
import { argumentsOf, type CmakeCall } from "./read-cmake";

const ON = /^(on|true|yes|1)$/i;
const VERB = /^(BUILD|ENABLE|WITH|COMPILE)$/;
/** Options that turn tests off, or that turn on a kind which needs more than a compiler. */
const NOT_THE_SUITE =
  /(^|_)(NO|SKIP|INSTALL|USE|HAVE)_|DISABLE|WITHOUT|FUZZ|BENCH|PERF|CUDA|GPU|VALGRIND|COVERAGE|SANITI|[AMT]SAN|TIDY|DOC|NETWORK|ONLINE/i;

/** The cache variables to configure with, as `NAME=value`. `calls` are those of the top folder and its modules. */
export function chooseOptions(folder: ProjectFolder, calls: CmakeCall[]): string[] {
  const declared = argumentsOf(calls, /option$/).map(([name = ""]) => name);
  const consulted = argumentsOf(calls, /^(else)?if$/).flat();
  const project = argumentsOf(calls, /^project$/)[0]?.[0] ?? "";
  const named = [...declared, ...consulted].map((name) => name.replace(/^\$\{PROJECT_NAME\}/, project));
  const inCi = ciCalls(folder.ciCommands, "cmake")
    .map(definitionsIn)
    .filter((definitions) => definitions.length > 0);
  const switchedOn = [...inCi.flat(), ...presetDefinitions(folder.read("CMakePresets.json"))]
    .filter(([name, value]) => ON.test(value) && /TEST|DEVELOP(ER|MENT)_(MODE|BUILD)/i.test(name))
    .map(([name]) => name)
    .filter((name) => named.includes(name) && !NOT_THE_SUITE.test(name));
  const switches = [...switchedOn, ...named.filter((name) => turnsTestsOn(name, project))];
  // What every job of CI sets alike is how the project is built, and not one variant of it.
  const shared = (inCi[0] ?? []).filter(
    ([name, value]) =>
      (/^CMAKE_(C|CXX)_STANDARD$/.test(name) || (declared.includes(name) && !NOT_THE_SUITE.test(name))) &&
      inCi.every((definitions) => new Map(definitions).get(name) === value),
  );
  const options = new Map([...shared, ...switches.map((name): [string, string] => [name, "ON"])]);
  return Array.from(options, (option) => option.join("=")).filter((option) => /^[\w-]+=[\w.]+$/.test(option));
}

/** As `BUILD_TESTING`, `SHOP_BuildTests` and `ENABLE_SHOP_TEST` do, but not `SHOP_BUILD_SLOW_TESTS`. */
function turnsTestsOn(name: string, project: string): boolean {
  const words =
    name.toUpperCase() === name ? name.split("_") : name.toUpperCase().split(/_|(?<=BUILD|ENABLE)(?=[A-Z])/);
  if (!/^(UNIT)?TEST(S|ING)?$/.test(words.pop() ?? "") || NOT_THE_SUITE.test(name)) return false;
  const prefix = Math.max(
    words.findIndex((word) => VERB.test(word)),
    0,
  );
  return words.slice(prefix + 1).every((word) => word === "UNIT" || project.toUpperCase().includes(word));
}

function definitionsIn(args: string[]): [string, string][] {
  return args.flatMap((arg, at) => {
    const [, name, value = ""] = /^-D([\w-]+)(?::\w+)?=(.*)$/.exec(args[at - 1] === "-D" ? `-D${arg}` : arg) ?? [];
    return name ? [[name, value]] : [];
  });
}

function presetDefinitions(text: string | undefined): [string, string][] {
  return Object.values(tableAt(readObject(text?.trim()), "configurePresets"))
    .flatMap((preset) => Object.entries(tableAt(preset, "cacheVariables")))
    .map(([name, value]) => [name, String(asObject(value).value ?? value)]);
}
