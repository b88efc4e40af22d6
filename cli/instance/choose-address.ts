import { isIPv6 } from "node:net";
import { hostname } from "node:os";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { type ListenAddress, tryPort } from "./ports";

interface InstanceAddress {
  port: number;
  /** What people open in a browser, with no slash at the end. */
  url: string;
}

function publicUrl(given: string): string {
  const url = URL.parse(given);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new MillwrightError(
    "invalid",
    "MILLWRIGHT_URL must be an address with no path, like https://mill.example.com.",
  );
}

function explain(error: unknown, { port, host }: ListenAddress): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case "EADDRINUSE":
      return `Port ${port} is in use. Stop what is using it, perhaps another Millwright, or choose another with --port.`;
    case "EACCES":
      return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
    default:
      return `Cannot listen on ${host} (${messageOf(error)}). Give --host one of this machine's addresses.`;
  }
}

/** Checks that the web app will be able to listen, before anything is started. */
export async function chooseAddress(wanted: ListenAddress): Promise<InstanceAddress> {
  const port = await tryPort(wanted).catch((error) => {
    throw new MillwrightError("unavailable", explain(error, wanted));
  });
  const given = process.env.MILLWRIGHT_URL?.trim();
  if (given) return { port, url: publicUrl(given) };
  const name = ["0.0.0.0", "::"].includes(wanted.host) ? hostname() : wanted.host;
  return { port, url: new URL(`http://${isIPv6(name) ? `[${name}]` : name}:${port}`).origin };
}
