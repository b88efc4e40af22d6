import { destination, type Logger, pino, stdSerializers, stdTimeFunctions } from "pino";
import { redactText } from "@/server/core/secrets/redact-text";
import { heldSecrets } from "./secrets/held-secrets";

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** A string at a time, so that no match runs from one field into the next. */
function removeSecrets(line: string): string {
  const secrets = heldSecrets();
  return line.replace(JSON_STRING, (quoted) => {
    const text = redactText(JSON.parse(quoted), secrets);
    return JSON.stringify(text.replace(/(:\/\/[^\s/@:"\\]*):[^\s/@"\\]+@/g, "$1:[redacted]@"));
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
