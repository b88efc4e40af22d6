import { createInterface, type Key } from "node:readline";

/** Has the terminal mark where a paste starts and ends, since a slow link can deliver it in pieces. */
const MARK_PASTES = { on: "\u001b[?2004h", off: "\u001b[?2004l" };
/** In a terminal that marks none, the lines of a paste arrive together, and a person's never do. */
const PASTE_MS = 20;
const CTRL_C = 3;
const CTRL_D = 4;

/** Ctrl+C on an empty line, or Ctrl+D. */
export type Leave = { exitCode: 0 | 130 };

export interface Keyboard {
  ask(prompt: string): Promise<string | Leave>;
  /** Until the result is called, drops all keys but these two, so that nothing typed ahead can answer a card. */
  whileBusy(on: { interrupt(): void; end(): void }): () => void;
}

function terminalKeyboard(): Keyboard {
  const { stdin: input, stdout: output } = process;
  let history: string[] = [];
  return {
    ask: (prompt) =>
      new Promise((resolve) => {
        const reader = createInterface({ input, output, prompt, history });
        const lines: string[] = [];
        let answer: string | Leave = { exitCode: 0 };
        let timer: NodeJS.Timeout | undefined;
        let isPasting = false;
        const onKey = (_: unknown, { name }: Key): void => {
          if (name?.startsWith("paste-")) isPasting = name === "paste-start";
        };
        const end = (given: string | Leave): void => {
          answer = given;
          reader.close();
        };
        reader.on("history", (all) => (history = all));
        reader.on("line", (line) => {
          lines.push(line);
          reader.setPrompt("");
          clearTimeout(timer);
          // A paste that ends in the middle of a line waits for Enter.
          if (!isPasting) timer = setTimeout(() => reader.line || end(lines.join("\n")), PASTE_MS);
        });
        reader.on("SIGINT", () => {
          const isEmpty = reader.line === "" && lines.length === 0;
          output.write("^C");
          if (isEmpty) return end({ exitCode: 130 });
          output.write("\n");
          end("");
        });
        reader.on("close", () => {
          clearTimeout(timer);
          input.off("keypress", onKey);
          output.write(MARK_PASTES.off);
          if (typeof answer !== "string") output.write("\n");
          resolve(answer);
        });
        input.on("keypress", onKey);
        output.write(MARK_PASTES.on);
        reader.prompt();
      }),
    whileBusy({ interrupt, end }) {
      const onKeys = (keys: Buffer): void => {
        if (keys.includes(CTRL_C)) interrupt();
        else if (keys.includes(CTRL_D)) end();
      };
      input.setRawMode(true).on("data", onKeys).resume();
      return () => void input.off("data", onKeys).pause().setRawMode(false);
    },
  };
}

/** A line is a message. */
function pipedKeyboard(): Keyboard {
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity })[Symbol.asyncIterator]();
  return {
    ask: async () => (await lines.next()).value ?? { exitCode: 0 },
    whileBusy: () => () => {},
  };
}

export function isTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

export function openKeyboard(): Keyboard {
  return isTerminal() ? terminalKeyboard() : pipedKeyboard();
}
