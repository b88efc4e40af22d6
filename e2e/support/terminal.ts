import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { packageRoot } from "@/server/platform/paths";
import { cleanEnvironment, runCli } from "./instance";

export interface Terminal {
  /** Of the command itself. */
  pid: number;
  /** All that the terminal was sent, escapes included. */
  raw(): string;
  type(keys: string): void;
  /** Waits for the text after the last that was seen, and gives all up to its end. */
  see(text: string): Promise<string>;
  exitCode: Promise<number | undefined>;
  close(): Promise<unknown>;
}

/** The built command on a pseudo-terminal, which util-linux's `script` opens. */
export async function openTerminal(args: string[], { home, env }: { home: string; env: object }): Promise<Terminal> {
  await runCli(["--version"], { home });
  const command = `stty cols 200 rows 50; echo "$$ started"; exec "$NODE" "$CLI" ${args.join(" ")}`;
  const program = { NODE: process.execPath, CLI: join(packageRoot(), "dist", "millwright.js") };
  const child = execa("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    env: { ...cleanEnvironment(), HOME: home, MILLWRIGHT_HOME: home, TERM: "xterm", ...program, ...env },
    extendEnv: false,
    reject: false,
  });
  let raw = "";
  let seen = 0;
  let onOutput = (): void => {};
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    raw += chunk;
    onOutput();
  });
  const see = (text: string): Promise<string> =>
    new Promise((resolve, reject) => {
      onOutput = () => {
        const unseen = stripVTControlCharacters(raw).replaceAll("\r", "").slice(seen);
        if (!unseen.includes(text)) return;
        const length = unseen.indexOf(text) + text.length;
        seen += length;
        onOutput = () => {};
        resolve(unseen.slice(0, length));
      };
      onOutput();
      child.then(() => reject(new Error(`The command ended before it showed "${text}":\n${raw}`)));
    });
  return {
    pid: Number.parseInt(await see(" started\n"), 10),
    raw: () => raw,
    type: (keys) => child.stdin.write(keys),
    see,
    exitCode: child.then(({ exitCode }) => exitCode),
    close() {
      child.kill();
      return child;
    },
  };
}
