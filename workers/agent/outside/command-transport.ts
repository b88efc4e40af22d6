import type { Duplex } from "node:stream";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { messageOf } from "@/server/core/errors";
import { MAX_ANSWER_BYTES, TOO_LARGE } from "./http-transport";

const MAX_ERROR_CHARACTERS = 2_000;

/** MCP over the standard input and output of a program in a sandbox. `fail` is told why it cannot go on. */
export function commandTransport(program: Duplex, fail: (reason: string) => void): Transport {
  let errors = "";
  // The SDK's own buffer copies all that it holds for each chunk, which takes seconds for a large answer.
  let line = "";

  function receive(text: string): void {
    const lines = text.split("\n");
    lines[0] = line + lines[0];
    if (lines[0].length > MAX_ANSWER_BYTES) fail(TOO_LARGE);
    line = lines.pop() ?? "";
    for (const whole of lines) {
      try {
        if (whole.trimStart().startsWith("{")) transport.onmessage?.(deserializeMessage(whole));
      } catch {
        // Many servers print a banner or a log line among their messages.
      }
    }
  }

  const transport: Transport = {
    async start() {
      program.on("stderr", (chunk: Buffer) => {
        errors = (errors + chunk).slice(-MAX_ERROR_CHARACTERS);
      });
      program.setEncoding("utf8").on("data", receive);
      program.on("error", (error) => fail(messageOf(error)));
      program.on("close", () => fail(`Its process ended.${errors.trim() && ` It printed:\n${errors.trim()}`}`));
    },
    send: async (message) => void program.write(serializeMessage(message)),
    async close() {
      program.destroy();
      transport.onclose?.();
    },
  };
  return transport;
}
