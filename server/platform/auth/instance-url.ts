import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "../paths";

/** The address at which people reach the dashboard, as `millwright start` tells the processes that it starts. */
export function instanceUrl(fallback = "http://127.0.0.1:3000"): string {
  return process.env.NEXTAUTH_URL ?? fallback;
}

function addressFile(): string {
  return join(homeDir(), "address");
}

export function noteInstanceUrl(url: string): void {
  writeFileSync(addressFile(), url);
}

/** The address that `millwright start` last served from this home, for the commands that it did not start. */
export function notedInstanceUrl(): string | undefined {
  return existsSync(addressFile()) ? readFileSync(addressFile(), "utf8") : undefined;
}

/** The address for links in reports. A command that reads the database itself was not told it by `millwright start`. */
export function urlForLinks(): string {
  return instanceUrl(URL.parse(process.env.MILLWRIGHT_URL ?? "")?.origin ?? notedInstanceUrl());
}
