import type { CommandService, Service } from "@/server/core/settings/service";

export const FOLDER = "/tmp/.services";

/** Any one of `servers` will do. Without one, `packages` are installed from conda-forge. */
type BuiltInService = CommandService & { servers: string[]; packages: string[] };

export const BUILT_IN: Record<Extract<Service, string>, BuiltInService> = {
  postgres: {
    name: "postgres",
    servers: ["initdb"],
    packages: ["postgresql"],
    run: `
      PATH=$PATH:$(printf '%s\\n' /usr/lib/postgresql/*/bin /usr/pgsql-*/bin | grep -v '*' | sort -rV | paste -sd:)
      hash initdb postgres || { echo "Install PostgreSQL's server on the worker's machine, or in the image."; exit 1; }
      export PGDATA=${FOLDER}/postgres
      if [ ! -d $PGDATA ]; then
        initdb --no-sync -A trust -U postgres -E UTF8 --locale=C.UTF-8 || exit
        echo 'CREATE DATABASE test' | postgres --single -F postgres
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
    run: `
      server=$(command -v redis-server valkey-server) ||
        { echo "Install redis-server on the worker's machine, or in the image."; exit 1; }
      set -- $server
      exec "$1" --bind 127.0.0.1 --port 6379 --save '' --dir ${FOLDER}`,
    port: 6379,
    env: { REDIS_URL: "redis://127.0.0.1:6379" },
  },
};

export function serverNeeds(services: Service[]): BuiltInService[] {
  return services.flatMap((service) => (typeof service === "string" ? BUILT_IN[service] : []));
}
