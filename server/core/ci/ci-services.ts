import { posix } from "node:path";
import type { ProposedSetup, Variables } from "@/server/core/ecosystems/ecosystem";
import { baseName } from "@/server/core/ecosystems/paths";
import { asObject, tableAt } from "@/server/core/ecosystems/read-config";
import type { Service } from "@/server/core/settings/service";
import { quote } from "@/server/core/text/quote";
import { asList, asText, type CiFiles, type CiService, mapTexts, readYaml } from "./ci-job";
import { assignmentsIn, type CiCommand } from "./list-commands";
import type { CiRun } from "./read-ci";

interface Server {
  image: RegExp;
  port: number;
  /** A server that the sandbox has built in always listens on `port`. */
  isBuiltIn?: boolean;
  start(found: { name: string; port: number; env: Variables }): {
    service: Service;
    packages?: string[];
    prepare?: string[];
  };
}

const MAX_SERVICES = 6;
const USUAL_COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const nameOr = (name: string | undefined, otherwise: string): string =>
  /^\w[\w-]{0,62}$/.test(name ?? "") ? (name as string) : otherwise;
// `port` would also set a variable such as MONGODB_URL to an http address, over the project's own.
const listens = (port: number): string => `: </dev/tcp/127.0.0.1/${port}`;

const SERVERS: Record<string, Server> = {
  postgres: {
    image: /^(setup-|action-setup-)?postgres(ql)?(-action)?$/,
    port: 5432,
    isBuiltIn: true,
    start({ env }) {
      // The server trusts every local connection, so any password works.
      const user = nameOr(env.POSTGRES_USER, "postgres");
      const database = nameOr(env.POSTGRES_DB, user);
      const as = "-h 127.0.0.1 -p 5432 -U postgres";
      const prepare = [
        ...(user === "postgres" ? [] : [`createuser ${as} --superuser ${user}`]),
        ...(/^(postgres|test)$/.test(database) ? [] : [`createdb ${as} --owner ${user} ${database}`]),
      ];
      return { service: "postgres", prepare };
    },
  },
  redis: {
    image: /^(redis|valkey)(-server|-github-action)?$|^setup-redis$/,
    port: 6379,
    isBuiltIn: true,
    start: () => ({ service: "redis" }),
  },
  mongodb: {
    image: /^mongo(d|db)?(-github-action)?$/,
    port: 27017,
    start: ({ name, port }) => ({
      service: { name, run: `mongod --dbpath "$(mktemp -d)" --bind_ip 127.0.0.1 --port ${port}`, ready: listens(port) },
      packages: ["mongodb"],
    }),
  },
  mysql: {
    image: /^(setup-)?(mysql|mariadb)$/,
    port: 3306,
    start({ name, port, env }) {
      const setting = (key: string): string | undefined => env[`MYSQL_${key}`] ?? env[`MARIADB_${key}`];
      const password = (key: string): string => (/^[^'\\$]*$/.test(setting(key) ?? "") ? (setting(key) ?? "") : "");
      const user = nameOr(setting("USER"), "test");
      const statements = [
        `CREATE DATABASE \`${nameOr(setting("DATABASE"), "test")}\`;`,
        `CREATE USER IF NOT EXISTS '${user}'@'%' IDENTIFIED BY '${password("PASSWORD")}';`,
        `GRANT ALL ON *.* TO '${user}'@'%';`,
        `ALTER USER root@localhost IDENTIFIED BY '${password("ROOT_PASSWORD")}';`,
      ];
      const server = "mysqld --no-defaults --datadir=$dir/data --innodb-redo-log-capacity=8M --skip-log-bin";
      const run = [
        "dir=$(mktemp -d)",
        `printf '%s\\n' ${statements.map(quote).join(" ")} >$dir/init.sql`,
        `${server} --initialize-insecure`,
        `exec ${server} --init-file=$dir/init.sql --socket=$dir/socket --mysqlx=OFF --bind-address=127.0.0.1 --port=${port}`,
      ];
      return { service: { name, run: run.join(" && "), ready: listens(port) }, packages: ["mysql-server"] };
    },
  },
};

/** The servers that a job's tests use, and the job's variables with their hosts and ports as the sandbox has them. */
export function servicesFor(
  run: CiRun,
  test: CiCommand,
  files: CiFiles,
): Required<Pick<ProposedSetup, "services" | "packages" | "env">> & { prepare: string[] } {
  let { env } = test;
  const values = Object.values(env).join(" ").toLowerCase();
  const started = new Map<number, ReturnType<Server["start"]>>();
  for (const found of [...run.services, ...startedByHand(run, files)].slice(0, 50)) {
    const image = baseName(found.image.replace(/[:@][^/]*$/, ""));
    const [kind, server] = Object.entries(SERVERS).find(([, each]) => each.image.test(image)) ?? [];
    if (!kind || !server || started.size >= MAX_SERVICES) continue;
    // A matrix of databases starts all of them for each of its jobs.
    if (/^(postgres|mysql)$/.test(kind) && /sqlite/.test(values) && !values.includes(kind)) continue;
    const mapped = Number(
      found.ports?.map((ports) => /(\d+):\d+/.exec(ports.split(":").slice(-2).join(":"))?.[1]).find(Boolean),
    );
    const outer = mapped >= 1024 && mapped < 65_536 ? mapped : server.port;
    const port = server.isBuiltIn ? server.port : outer;
    env = withAddress(env, found.hosts, outer, port);
    const name = port === server.port ? kind : `${kind}-${port}`;
    if (!started.has(port)) started.set(port, server.start({ name, port, env: found.env }));
  }
  const all = [...started.values()];
  return {
    services: all.map(({ service }) => service),
    packages: all.flatMap(({ packages = [] }) => packages),
    prepare: all.flatMap(({ prepare = [] }) => prepare),
    env,
  };
}

function withAddress(env: Variables, hosts: string[], outerPort: number, port: number): Variables {
  const entries = Object.entries(env).map(([name, value]) => {
    if (/HOST|SERVER|ADDR/i.test(name) && hosts.includes(value)) return [name, "127.0.0.1"];
    if (/PORT/i.test(name) && value === String(outerPort)) return [name, String(port)];
    const local = value.replace(
      /(@|\/\/|@tcp\(|\bhost=|^(?=[\w-]+:\d+$))([\w.-]+)(?![\w.-]|:[^@/]*@|@)/g,
      (whole, before, host) => (hosts.includes(host) ? `${before}127.0.0.1` : whole),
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
