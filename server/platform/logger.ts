import { destination, type Logger, pino, stdSerializers, stdTimeFunctions } from "pino";
import { replaceCredentials } from "@/server/core/credentials";
import { heldSecrets } from "./secrets/held-secrets";

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** A string at a time, so that no match runs from one field into the next. An error may quote JSON that holds a secret. */
function removeSecrets(line: string): string {
  const secrets = heldSecrets().flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret]);
  return line.replace(JSON_STRING, (quoted) => {
    const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), JSON.parse(quoted) as string);
    const bare = text.replace(/(:\/\/[^\s/@:"\\]*):[^\s/@"\\]+@/g, "$1:[redacted]@");
    return JSON.stringify(replaceCredentials(bare, () => "[redacted]"));
  });
}

/** JSON lines on standard error, which leaves standard output to a command's result. */
export const logger: Logger = pino(
  {
    level: process.env.MILLWRIGHT_LOG_LEVEL || "info",
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { error: stdSerializers.err },
    hooks: { streamWrite: removeSecrets },
  },
  destination({ dest: 2, sync: true }),
);
