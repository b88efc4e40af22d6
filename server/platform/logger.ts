import { destination, type Logger, pino, stdSerializers, stdTimeFunctions } from "pino";
import { heldSecrets } from "./secrets/held-secrets";

function removeSecrets(line: string): string {
  return heldSecrets()
    .reduce((text, secret) => text.replaceAll(JSON.stringify(secret).slice(1, -1), "[redacted]"), line)
    .replace(/(:\/\/[^\s/@:"\\]*):[^\s/@"\\]+@/g, "$1:[redacted]@");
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
