import { tableAt } from "@/server/core/ecosystems/read-config";
import { asList, asText, type CiFiles, type CiJob, MAX_STEPS, readYaml } from "./ci-job";

export const TRAVIS_FILE = ".travis.yml";

/** The one job of an older project that still describes itself for Travis CI. */
export function readTravis(files: CiFiles): CiJob[] {
  const config = readYaml(files, TRAVIS_FILE);
  const lines = (value: unknown): string[] => asList(value).slice(0, MAX_STEPS).map(asText);
  const run = ["before_install", "install", "before_script", "script"].flatMap((key) => lines(config[key]));
  if (lines(config.script).length === 0) return [];
  const exports = lines(tableAt(config, "env").global).map((variables) => `export ${variables}`);
  const services = lines(config.services).map((image) => ({ hosts: [], image, env: {} }));
  const step = {
    run: [...exports, ...run].join("\n"),
    action: null,
    folder: "",
    env: {},
    needsSecret: false,
    mayFail: false,
  };
  return [{ workflow: TRAVIS_FILE, name: "script", image: null, services, steps: [step] }];
}
