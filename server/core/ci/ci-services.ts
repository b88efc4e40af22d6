import { posix } from "node:path";
import { assignmentsIn } from "@/server/core/ecosystems/ci-flags";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import { baseName } from "@/server/core/ecosystems/paths";
import { asObject, tableAt } from "@/server/core/ecosystems/read-config";
import type { Service } from "@/server/core/settings/service";
import { asList, asText, type CiFiles, type CiService, MAX_STEPS, mapTexts, readYaml } from "./ci-job";
import type { CiCommand } from "./list-commands";
import type { CiRun } from "./read-ci";

/** By the name of its image, action or system service. `settings` are the image's variables that name accounts. */
const SERVERS: { service: Service; image: RegExp; port: number; settings?: RegExp }[] = [
  {
    service: "postgres",
    image: /^(setup-|action-setup-)?postgres(ql)?(-action)?$/,
    port: 5432,
    settings: /^POSTGRES_(USER|PASSWORD|DB)$/,
  },
  {
    service: "mysql",
    image: /^(setup-)?(mysql|mariadb)$/,
    port: 3306,
    settings: /^MYSQL_(USER|(ROOT_)?PASSWORD|DATABASE)$/,
  },
  { service: "redis", image: /^(redis|valkey)(-server|-github-action)?$|^setup-redis$/, port: 6379 },
  { service: "mongodb", image: /^mongo(d|db)?(-github-action)?$/, port: 27017 },
];
const USUAL_COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];

/** The servers that a job's tests use, and the job's variables with hosts and ports as the sandbox has them. */
export function servicesFor(run: CiRun, test: CiCommand, files: CiFiles): { services: Service[]; env: Variables } {
  let { env } = test;
  const values = Object.values(env).join(" ").toLowerCase();
  const services = new Set<Service>();
  for (const found of [...run.services, ...startedByHand(run, files)].slice(0, MAX_STEPS)) {
    const name = baseName(found.image.replace(/[:@][^/]*$/, ""));
    const server = SERVERS.find(({ image }) => image.test(name));
    // A matrix of databases starts all of them for each of its jobs.
    if (!server || (server.settings && values.includes("sqlite") && !values.includes(`${server.service}`))) continue;
    services.add(server.service);
    const outerPort = found.ports?.map((ports) => ports.split(":").at(-2)).find((port) => /^\d+$/.test(port ?? ""));
    // The sandbox's server makes the accounts and databases that these variables name.
    const accounts = Object.entries(found.env)
      .map(([key, value]) => [key.replace(/^MARIADB_/, "MYSQL_"), value] as const)
      .filter(([key]) => server.settings?.test(key));
    env = {
      ...Object.fromEntries(accounts),
      ...withAddress(env, found.hosts, Number(outerPort ?? server.port), server.port),
    };
  }
  return { services: [...services], env };
}

function withAddress(env: Variables, hosts: string[], outerPort: number, port: number): Variables {
  const entries = Object.entries(env).map(([name, value]) => {
    if (/HOST|SERVER|ADDR/i.test(name) && hosts.includes(value)) return [name, "127.0.0.1"];
    if (/PORT/i.test(name) && value === String(outerPort)) return [name, String(port)];
    // The sandbox's MongoDB has no accounts.
    const local = value
      .replace(/^mongodb:\/\/[^/]*@/, "mongodb://")
      .replace(/(@|\/\/|@tcp\(|\bhost=|^(?=[\w-]+:\d+$))([\w.-]+)(?![\w.-]|:[^@/]*@|@)/g, (whole, before, host) =>
        hosts.includes(host) ? `${before}127.0.0.1` : whole,
      );
    return [name, local.replace(new RegExp(`(localhost|127\\.0\\.0\\.1):${outerPort}\\b`), `$1:${port}`)];
  });
  return Object.fromEntries(entries);
}

/** The servers that a job's own steps start: by an action, as a system service, or with Docker. */
function startedByHand({ steps, commands }: CiRun, files: CiFiles): CiService[] {
  const byAction = steps.flatMap(({ action }) => {
    const { username, user = username, database } = action?.inputs ?? {};
    return action
      ? [{ hosts: [], image: action.name, env: mapTexts({ POSTGRES_USER: user, POSTGRES_DB: database }) }]
      : [];
  });
  const byCommand = commands.flatMap(({ words, folder }): CiService[] => {
    const line = words.join(" ");
    const after = (flag: RegExp): string[] => words.filter((_, at) => flag.test(words[at - 1] ?? ""));
    const [, unit, service] = /^systemctl start (\w[\w-]*)|^service (\S+) start/.exec(line) ?? [];
    if (unit ?? service) return [{ hosts: [], image: unit ?? service ?? "", env: {} }];
    if (/^docker run\b.* (-d|--detach)\b/.test(line)) {
      const env = assignmentsIn(after(/^(-e|--env)$/));
      return words
        .filter((word) => !after(/^--name$/).includes(word) || words.at(-1) === word)
        .map((image) => ({ hosts: [], image, env, ports: after(/^(-p|--publish)$/) }));
    }
    if (!/^docker[ -]compose\b.* up\b/.test(line)) return [];
    const named = words.slice(words.indexOf("up") + 1).filter((word) => !/^-|^\d+$/.test(word));
    const paths = after(/^(-f|--file)$/);
    return (paths.length > 0 ? paths : USUAL_COMPOSE_FILES)
      .flatMap((path) => Object.entries(tableAt(readYaml(files, posix.join(folder, path)), "services")))
      .filter(([name]) => named.length === 0 || named.includes(name))
      .map(([name, written]) => {
        const { image, environment, ports } = asObject(written);
        const withDefaults = (text: unknown): string => asText(text).replace(/\$\{\w+:?-([^{}]*)\}/g, "$1");
        const env = Array.isArray(environment)
          ? assignmentsIn(environment.map(withDefaults))
          : mapTexts(environment, withDefaults);
        return { hosts: [name], image: withDefaults(image), env, ports: asList(ports).map(withDefaults) };
      });
  });
  return [...byAction, ...byCommand];
}
