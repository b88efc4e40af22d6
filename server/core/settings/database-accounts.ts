import { unescape as unescapeText } from "node:querystring";

/** The users and databases that a project's variables expect a server of its own to have. */
export interface DatabaseAccounts {
  /** Each user's password. */
  users: Map<string, string>;
  databases: string[];
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])$/;
/** No other name is made, so none needs escaping in SQL. */
const PLAIN_NAME = /^\w[\w.@-]{0,31}$/;
const PLAIN_DATABASE = /^\w[\w-]{0,62}$/;

/** `kind` matches the start of the server's URL schemes and variables, such as `postgres` in `POSTGRES_USER`. */
export function databaseAccounts(env: Record<string, string>, kind: RegExp): DatabaseAccounts {
  const setting = (prefix: string, ...endings: string[]): string | undefined =>
    endings.map((ending) => env[prefix + ending]).find(Boolean);
  const prefixes = Object.keys(env).flatMap(
    (name) => new RegExp(`^(\\w{1,40}_)?(${kind.source}|db|database)(_|(?=user|database))`, "i").exec(name)?.[0] ?? [],
  );
  const named = [...new Set(prefixes)].flatMap((prefix) => [
    {
      user: setting(prefix, "USER", "USERNAME"),
      password: setting(prefix, "PASSWORD", "PASS"),
      database: setting(prefix, "DB", "DATABASE", "NAME"),
    },
    {
      user: setting(prefix, "ROOT_PASSWORD") && "root",
      password: setting(prefix, "ROOT_PASSWORD"),
      database: undefined,
    },
  ]);
  const inUrls = Object.values(env).flatMap((value) => {
    const url = URL.parse(value.replace(/^jdbc:/, ""));
    if (!url || !kind.test(url.protocol) || !LOOPBACK.test(url.hostname)) return [];
    const [user, password, database] = [url.username, url.password, url.pathname.slice(1)].map((part) =>
      unescapeText(part),
    );
    return { user, password, database };
  });
  const all = [...named, ...inUrls];
  return {
    users: new Map(all.flatMap(({ user, password = "" }) => (user && PLAIN_NAME.test(user) ? [[user, password]] : []))),
    databases: [...new Set(all.flatMap(({ database }) => (database && PLAIN_DATABASE.test(database) ? database : [])))],
  };
}
