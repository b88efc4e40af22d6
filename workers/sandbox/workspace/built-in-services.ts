import { databaseAccounts } from "@/server/core/settings/database-accounts";
import type { CommandService, Service } from "@/server/core/settings/service";
import { quote } from "@/server/core/text/quote";
import { SERVER_FOLDERS } from "@/workers/sandbox/drivers/driver";

export const FOLDER = "/tmp/.services";

interface BuiltInService extends Omit<CommandService, "run"> {
  /** Any one of these programs will do. Without one, `packages` are installed from conda-forge. */
  servers: string[];
  packages: string[];
  /** `env` is what the project's commands get. */
  run(env: Record<string, string>): string;
}

/** Any password is accepted. */
function postgresAccounts(env: Record<string, string>): string {
  const { users, databases } = databaseAccounts(env, /postgres|postgresql|postgis|pg/);
  const others = (names: string[]): string[] => [...new Set(names)].filter((name) => name !== "postgres");
  return [
    ...others([...users.keys()]).map((user) => `CREATE ROLE "${user}" SUPERUSER LOGIN`),
    // A client that names no database asks for the one with its user's name.
    ...others(["test", ...databases, ...users.keys()]).map((name) => `CREATE DATABASE "${name}"`),
  ].join("\n");
}

function mysqlAccounts(env: Record<string, string>): string {
  const { users, databases } = databaseAccounts(env, /mysql|mariadb/);
  const grants = [...users].flatMap(([user, password]) => {
    const account = `'${user}'@'localhost'`;
    return [
      `CREATE USER IF NOT EXISTS ${account};`,
      `ALTER USER ${account} IDENTIFIED BY ${JSON.stringify(password)};`,
      `GRANT ALL ON *.* TO ${account} WITH GRANT OPTION;`,
    ];
  });
  return [...grants, ...databases.map((name) => `CREATE DATABASE IF NOT EXISTS \`${name}\`;`)].join("\n");
}

const MYSQL_URL = "mysql://test:test@127.0.0.1:3306/test";
const MONGODB_URL = "mongodb://127.0.0.1:27017/test";

export const BUILT_IN: Record<Extract<Service, string>, BuiltInService> = {
  postgres: {
    name: "postgres",
    servers: ["initdb"],
    packages: ["postgresql"],
    run: (env) => `
      PATH=$PATH:$(printf '%s\\n' ${SERVER_FOLDERS} | grep -v '*' | sort -rV | paste -sd:)
      hash initdb postgres || exit
      export PGDATA=${FOLDER}/postgres
      if [ ! -d $PGDATA ]; then
        initdb --no-sync -A trust -U postgres -E UTF8 --locale=C.UTF-8 || exit
        postgres --single -F postgres <<<${quote(postgresAccounts(env))}
      fi
      rm -f $PGDATA/postmaster.pid /tmp/.s.PGSQL.*
      exec postgres -F -k /tmp -h 127.0.0.1 -p 5432 -c shared_buffers=32MB`,
    // The port opens before queries are accepted.
    ready: `(: </dev/tcp/127.0.0.1/5432) && grep -q '^ready' ${FOLDER}/postgres/postmaster.pid`,
    env: {
      DATABASE_URL: "postgresql://postgres:postgres@127.0.0.1:5432/test",
      PGHOST: "127.0.0.1",
      PGPORT: "5432",
      PGUSER: "postgres",
      PGDATABASE: "test",
    },
  },
  redis: {
    name: "redis",
    servers: ["redis-server", "valkey-server"],
    packages: ["redis-server"],
    run: () => `
      set -- $(command -v redis-server valkey-server) redis-server
      exec "$1" --bind 127.0.0.1 --port 6379 --save '' --dir ${FOLDER}`,
    port: 6379,
    env: { REDIS_URL: "redis://127.0.0.1:6379" },
  },
  mysql: {
    name: "mysql",
    servers: ["mysqld"],
    packages: ["mysql-server=8.4", "mysql-client=8.4"],
    run: (env) => `
      options="--no-defaults --datadir=${FOLDER}/mysql --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0"
      if [ -d ${FOLDER}/mysql ]; then :
      elif mysqld --version | grep -q MariaDB; then mysql_install_db $options --auth-root-authentication-method=normal || exit
      else mysqld $options --initialize-insecure || exit
      fi
      cat >${FOLDER}/mysql.sql <<<${quote(mysqlAccounts({ DEFAULT_URL: MYSQL_URL, ...env }))}
      rm -f /tmp/mysql.sock*
      exec mysqld $options --bind-address=127.0.0.1 --port=3306 --socket=/tmp/mysql.sock --skip-log-bin \\
        --loose-mysqlx=0 --init-file=${FOLDER}/mysql.sql`,
    // The port opens before the accounts are made.
    ready: `grep -q 'mysqld: ready for connections' ${FOLDER}/mysql.log`,
    port: 3306,
    env: { DATABASE_URL: MYSQL_URL, MYSQL_URL, MYSQL_HOST: "127.0.0.1" },
  },
  mongodb: {
    name: "mongodb",
    servers: ["mongod"],
    packages: ["mongodb=8.0"],
    run: () => `
      mkdir -p ${FOLDER}/mongodb
      exec mongod --dbpath ${FOLDER}/mongodb --bind_ip 127.0.0.1 --port 27017 --nounixsocket --wiredTigerCacheSizeGB 0.25`,
    port: 27017,
    env: { MONGODB_URL, MONGODB_URI: MONGODB_URL, MONGO_URL: MONGODB_URL },
  },
};

export function builtInServices(services: Service[]): BuiltInService[] {
  return services.flatMap((service) => (typeof service === "string" ? BUILT_IN[service] : []));
}
