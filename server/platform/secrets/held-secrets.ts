import { unescape as unescapeUrl } from "node:querystring";
import { credentialsInEnv } from "@/server/core/models/in-environment";

const SECRET_VARIABLES = [
  "GITHUB_TOKEN",
  "GITEA_TOKEN",
  "MILLWRIGHT_SECRET_KEY",
  "NEXTAUTH_SECRET",
  // A cloud sets these, and they buy the tokens of the machine's identity.
  "AWS_CONTAINER_AUTHORIZATION_TOKEN",
  "IDENTITY_HEADER",
];
export const MIN_SECRET_LENGTH = 8;
const URL_VARIABLES = ["DATABASE_URL", "REDIS_URL"];

const scope = globalThis as { millwrightHeldSecrets?: Set<string> };
scope.millwrightHeldSecrets ??= new Set();
const held = scope.millwrightHeldSecrets;

/** Placeholders such as "postgres" or "not-needed" are also ordinary words, and removing them would garble logs. */
export function worthHiding(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && !/^[a-z-]{8,12}$/.test(value);
}

export function environmentSecrets(): string[] {
  const passwords = URL_VARIABLES.map((name) => URL.parse(process.env[name] ?? "")?.password ?? "");
  const decoded = passwords.map((password) => unescapeUrl(password));
  const own = SECRET_VARIABLES.map((name) => process.env[name]?.trim() ?? "");
  return [...credentialsInEnv(process.env), ...own, ...passwords, ...decoded].filter(worthHiding);
}

/** Notes a secret that this process has had in the clear, so that the logger removes it. */
export function holdSecret(value: string): string {
  if (worthHiding(value)) held.add(value);
  return value;
}

let listed: string[] = [];

/** Returns the same array until a secret is added, because search patterns are compiled once for each array. */
export function heldSecrets(): string[] {
  const now = [...held, ...environmentSecrets()];
  if (now.join("\0") !== listed.join("\0")) listed = now;
  return listed;
}
