#!/usr/bin/env node
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { messageOf } from "@/server/core/errors";
import { Interrupted } from "./instance/interruption";

// This file and its bundle both lie one folder below the package's root.
process.env.MILLWRIGHT_PACKAGE_ROOT = resolve(import.meta.dirname, "..");
// A command that ends keeps standard error for its progress; one that serves also logs what it does.
process.env.MILLWRIGHT_LOG_LEVEL ||= ["start", "worker"].includes(process.argv[2] ?? "") ? "info" : "error";

// Optimising Prisma's WebAssembly costs a second of CPU and tens of megabytes, and it runs only once per shape of query.
setFlagsFromString("--no-wasm-tier-up");
setFlagsFromString("--no-wasm-dynamic-tiering");

// A reader that leaves early, such as `head`, or a closed terminal, must not cut short the stopping of things.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

try {
  const { createProgram } = await import("./program");
  await createProgram().parseAsync();
} catch (error) {
  console.error(process.env.MILLWRIGHT_LOG_LEVEL === "debug" ? error : messageOf(error));
  process.exitCode = error instanceof Interrupted ? error.exitCode : 1;
}

await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit();
