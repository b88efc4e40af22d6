import { posix } from "node:path";
import type { Service } from "@/server/core/settings/service";
import { runIn } from "@/server/core/shell/run-in";
import type { ProjectFolder, Variables } from "../../ecosystem";
import { nameOf } from "../manifest";

/** Where an application reads its settings. */
export const SETTINGS_MODULE = /(^|\/)(\w*settings\w*|settings\/\w+|config|conftest)\.py$/;
/** In the order in which their values suit tests. */
export const EXAMPLE_FILES = [
  ".env.test",
  ".env.testing",
  ".env.ci",
  ".env.example",
  ".env.sample",
  ".env.template",
  ".env.dist",
  "env.example",
  "example.env",
];

const POSTGRES_DRIVER = /^(psycopg2?(-binary)?|asyncpg|pg8000)$/;
const READS_VARIABLE =
  /\b(?:environ\[|(?:environ\.get|getenv|env(?:\.\w+)?|config)\()\s*["']([A-Z][A-Z\d_]+)["']\s*(\]\s*=(?!=)|\) or|,\s*(?:cast=\w+\s*\))?)?/g;
/** A field of pydantic's settings, with its default if it has one. */
const FIELD = /^ {4}([A-Za-z]\w*): [^=\n]+(=.*)?$/gm;
const DATABASE_PART =
  /^(?:\w+_)?(?:POSTGRES(?:QL)?|DB|DATABASE|SQL|PG)_?(HOST|SERVER|PORT|USER(?:NAME)?|PASS(?:WORD)?|NAME|DB|DATABASE|UR[LI]|DSN)$/;
const DATABASE_VALUES: [RegExp, string][] = [
  [/HOST|SERVER/, "127.0.0.1"],
  [/PORT/, "5432"],
  [/USER|PASS/, "postgres"],
  [/UR[LI]|DSN/, "postgresql://postgres:postgres@127.0.0.1:5432/test"],
  [/./, "test"],
];
const MAX_MODULES = 30;
const MAX_MODULE_LENGTH = 200_000;
const MAX_VARIABLES = 100;

interface ApplicationNeeds {
  services: Service[];
  env: Variables;
  prepare: string[];
}

/** The servers, variables, migrations and static files that an application's own settings call for. */
export function applicationNeeds(project: ProjectFolder, requirements: string[]): ApplicationNeeds {
  const { paths, read } = project;
  const modules = paths.filter(
    (path) => SETTINGS_MODULE.test(path) && !/^(docs?|examples?)\/|prod|staging|deploy/.test(path),
  );
  const texts = modules
    .slice(0, MAX_MODULES)
    .map((path) => (read(path) ?? "").slice(0, MAX_MODULE_LENGTH).replace(/^[ \t]*#.*|\r/gm, ""));
  const code = texts.join("\n");
  const isApplication =
    paths.some((path) => /^([^/]+\/)?(manage\.py|alembic\.ini)$/.test(path)) ||
    [...EXAMPLE_FILES, ".env"].some((file) => paths.includes(file));
  if (!isApplication) return { services: [], env: {}, prepare: [] };
  const committed = variablesIn(read(".env"));
  const examples = Object.assign({}, ...EXAMPLE_FILES.toReversed().map((file) => variablesIn(read(file)))) as Variables;
  const names = requirements.map(nameOf);
  const named = [code, ...Object.values({ ...examples, ...committed })].join("\n");
  // An application that can fall back on SQLite is tested with that.
  const hasPostgres =
    names.some((name) => POSTGRES_DRIVER.test(name)) && /postgres/i.test(named) && !/sqlite/i.test(code);
  const hasRedis = names.some((name) => /redis/.test(name)) && /RedisCache|RedisChannelLayer|RedisDsn/.test(code);

  const env: Variables = {};
  for (const [name, isRequired] of variablesRead(texts).slice(0, MAX_VARIABLES)) {
    const part = DATABASE_PART.exec(name)?.[1];
    const example = examples[name];
    if (hasPostgres && part) {
      // The example's address says which driver SQLAlchemy is to use.
      const scheme = /^postgres\w*\+\w+/.exec(committed[name] ?? example ?? "")?.[0] ?? "postgresql";
      env[name] = (DATABASE_VALUES.find(([kind]) => kind.test(part))?.[1] ?? "").replace(/^postgresql/, scheme);
    } else if (hasRedis && /^(\w+_)?REDIS_(URL|HOST)$/.test(name)) {
      env[name] = name.endsWith("URL") ? "redis://127.0.0.1:6379" : "127.0.0.1";
    } else if (name in committed || !isRequired) continue;
    else if (example) env[name] = example;
    else if (/SECRET_KEY$/.test(name)) env[name] = "for-tests-only-".repeat(4);
    else if (example === "") env[name] = "";
  }
  // Django's settings may name a role that the server lacks.
  const role = hasPostgres && /["']USER["']:\s*["']((?!postgres\b)\w+)["']/.exec(code)?.[1];
  const migrations =
    hasPostgres && names.includes("alembic")
      ? paths.filter((path) => /^([^/]+\/)?alembic\.ini$/.test(path)).slice(0, 1)
      : [];
  // With a manifest of static files, no page renders until they are collected.
  const manage = code.includes("ManifestStaticFilesStorage")
    ? paths.filter((path) => /^([^/]+\/)?manage\.py$/.test(path)).slice(0, 1)
    : [];
  return {
    services: [...(hasPostgres ? ["postgres" as const] : []), ...(hasRedis ? ["redis" as const] : [])],
    env,
    prepare: [
      ...(role ? [`createuser --superuser ${role}`] : []),
      // Tests that make their own tables would find them there already.
      ...(/create_all\(|alembic/.test(code)
        ? []
        : migrations.map((path) => runIn(posix.dirname(path), "alembic upgrade head"))),
      ...manage.map((path) => runIn(posix.dirname(path), "python manage.py collectstatic --noinput")),
    ],
  };
}

/** Each variable that the settings read, and whether they have no default for it. */
function variablesRead(texts: string[]): [name: string, isRequired: boolean][] {
  const found = new Map<string, boolean>();
  const note = (name: string, isRequired: boolean): void =>
    void found.set(name, isRequired || (found.get(name) ?? false));
  for (const text of texts) {
    for (const [call, name = "", rest = ""] of text.matchAll(READS_VARIABLE)) {
      const mayBeUnset = /^(environ\.get|getenv)/.test(call) && !/SECRET_KEY$/.test(name);
      note(name, !mayBeUnset && (rest === "" || rest.includes("cast=")));
    }
    for (const [, body = ""] of text.matchAll(/^class \w+\(\w*BaseSettings\):\n((?:(?: .*)?\n)*)/gm)) {
      const prefix = /env_prefix ?= ?["'](\w+)/.exec(body)?.[1] ?? "";
      for (const [, name, fallback] of body.matchAll(FIELD)) note((prefix + name).toUpperCase(), !fallback);
    }
  }
  return [...found];
}

function variablesIn(text = ""): Variables {
  const lines = [
    ...text.slice(0, MAX_MODULE_LENGTH).matchAll(/^(?:export )?(\w+) ?= ?(?:"([^"\n]*)"|'([^'\n]*)'|([^#\r\n]*))/gm),
  ];
  return Object.fromEntries(lines.map(([, name, ...values]) => [name, (values.find(Boolean) ?? "").trim()]));
}
