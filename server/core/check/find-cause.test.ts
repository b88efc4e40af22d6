import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { parseSettings } from "@/server/core/settings/parse-settings";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { findCause } from "./find-cause";

const NONE = repoSettingsSchema.parse({});
const WARNINGS = Array.from({ length: 60 }, (_, at) => `npm warn deprecated old-${at}@1.0.0: cannot be used`).join(
  "\n",
);
const declared = (lines) => parseSettings({ file: "millwright.yml", text: lines }).settings;

const lockfile = (command) => ({ kind: "update-lockfile", command });
const toolchain = (name, version) => ({ kind: "use-toolchain", name, version });
const pack = (name) => ({ kind: "add-package", name });
const variable = (name) => ({ kind: "set-variable", name });
const service = (name) => ({ kind: "add-service", name });
const registry = (url, scope) => ({ kind: "add-registry", registry: "npm", url, scope });

/** The last line of each is its cause. */
const MENDED = [
  [
    "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.",
    lockfile("npm install"),
  ],
  [' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile"', lockfile("pnpm install --no-frozen-lockfile")],
  ["error: The lockfile at `uv.lock` needs to be updated, but `--locked` was provided.", lockfile("uv lock")],
  ["main.go:4:2: missing go.sum entry for module providing package example.com/a", lockfile("go mod tidy")],
  [
    "error: the lock file /w/Cargo.lock needs to be updated but --locked was passed to prevent this",
    lockfile("cargo update --workspace"),
  ],
  ['npm error notsup Required: {"node":"^22.12.0 || >=24.1.0"}', toolchain("nodejs", "24")],
  ["ERROR: Package 'shop' requires a different Python: 3.11.7 not in '<4,>=3.13'", toolchain("python", "3.13")],
  ["go: go.mod requires go >= 1.30.2 (running go 1.24.1; GOTOOLCHAIN=local)", toolchain("go", "1.30")],
  ["  shop@0.1.0 requires rustc 1.99", toolchain("rust", "1.99")],
  [
    "[ERROR] Failed to execute goal: Fatal error compiling: error: release version 25 not supported",
    toolchain("openjdk", "25"),
  ],
  [
    "a/B has been compiled by a more recent version of the Java Runtime (class file version 65.0)",
    toolchain("openjdk", "21"),
  ],
  ["  Error: pg_config executable not found.", pack("libpq")],
  ["src/a.c:1:10: fatal error: openssl/ssl.h: No such file or directory", pack("openssl")],
  ["ImportError: libGL.so.1: cannot open shared object file: No such file or directory", pack("libgl")],
  ["Package 'libxml-2.0', required by 'virtual:world', not found", pack("libxml2")],
  ["npm error sh: 1: protoc: not found", pack("libprotobuf")],
  ["bash: line 1: ffmpeg: command not found", pack("ffmpeg")],
  ["bash: line 2: REGION: unbound variable", variable("REGION")],
  ["    raise KeyError(key) from None\nKeyError: 'REGION'", variable("REGION")],
  ["Error: Missing required environment variable: PAY_KEY", variable("PAY_KEY")],
  ["error: Environment variable not found: DATABASE_URL.", service("postgres")],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", service("postgres")],
  ["redis.exceptions.ConnectionError: Error 111 connecting to localhost:6379. Connection refused.", service("redis")],
  [
    "npm error 401 Unauthorized - GET https://npm.example.com/team/@acme%2fui - no token",
    registry("https://npm.example.com/team/", "@acme"),
  ],
  [
    'error https://npm.example.com/ui/-/ui-1.0.0.tgz: Request failed \\"403 Forbidden\\"',
    registry("https://npm.example.com/", undefined),
  ],
  [
    "The command was stopped at the sandbox's memory limit of 4096 MB.",
    { kind: "raise-limit", lines: "sandbox: {memoryMb: 8192}" },
  ],
  [
    "The command was stopped at its time limit of 1200 s.",
    { kind: "raise-limit", lines: "sandbox: {setupMinutes: 40}" },
  ],
];

test.each(MENDED)("finds among warnings, and mends: %s", (printed, mend) => {
  const cause = findCause(`${WARNINGS}\n${printed}\nnpm error code 1`, NONE);
  expect(cause).toMatchObject({ line: printed.split("\n").at(-1).trim(), explanation: expect.any(String), mend });
  expect(cause.excerpt).not.toContain("deprecated");
  if (cause.mend.lines) expect(declared(cause.mend.lines)).not.toEqual(NONE);
});

test.each([
  ["src/a.ts(3,1): error TS2304: Cannot find name 'b'.", "src/c.ts(1,1): error TS2307: No.\nnpm error code 2"],
  ["error[E0425]: cannot find value `b` in this scope", "error: could not compile `shop`"],
  ["thread 'reads' (12) panicked at tests/read.rs:4:5:", "test result: FAILED. 1 passed; 1 failed"],
  ["a.c:3:1: error: expected ';'", "make: *** [Makefile:2: all] Error 1"],
  ["ValueError: bad date", "error: subprocess-exited-with-error\nhint: See above for details."],
  ["Could not open the data folder", "Cleaning up"],
  ["no compiler", "npm error A complete log of this run can be found in: /tmp/a.log"],
])("an unknown failure still gets its line: %s", (line, after) => {
  const output = `Building\nok 1 - reports an error: cannot divide\n${line}\n${after}\n${WARNINGS}`;
  expect(findCause(output, NONE)).toMatchObject({ line, explanation: null, mend: null });
});

test("of several refused hosts, the mend names the one that the error does", () => {
  const note = "The gateway refused stats.example.com, files.example.com. An admin can allow a host.";
  const line = "Error: could not download https://files.example.com/tool.tgz";
  expect(findCause(`${line}\n${note}`, NONE)).toMatchObject({ line, mend: { host: "files.example.com" } });
  expect(findCause(`a.c:1:1: fatal error: zlib.h: No such file\n${note}`, NONE).mend).toMatchObject(pack("zlib"));
});

test("a refusal that was only warned of is the cause of the error straight after it", () => {
  const warning = "WARNING: Retrying after OSError(403 Millwright's gateway does not allow index.example.com:443)";
  const line = "ERROR: Could not find a version that satisfies the requirement six (from versions: none)";
  const note =
    "ERROR: No matching distribution found for six\nThe gateway refused index.example.com. An admin can allow it.";
  expect(findCause(`${warning}\n${line}\n${note}`, NONE)).toMatchObject({ line, mend: { host: "index.example.com" } });
  expect(findCause(`${warning}\n${"Collecting a\n".repeat(5)}${line}\n${note}`, NONE).mend?.host).toBeUndefined();
});

test("where a package could not be installed, that is the explanation, and no package is offered", () => {
  const note = "The project calls jq, which the sandbox lacks. Put micromamba on the worker's PATH.";
  const line = "bash: jq: command not found";
  expect(findCause(`${line}\n${note}`, NONE)).toMatchObject({ line, explanation: note, mend: null });
  expect(findCause(note, NONE)).toMatchObject({ line: note, explanation: null });
});

test("a program that a script did without, long before, is not the cause", () => {
  const output = `sh: 1: jq: not found\n${"copying a file\n".repeat(100)}Error: the schema is empty`;
  expect(findCause(output, NONE)).toMatchObject({ line: "Error: the schema is empty", mend: null });
});

test("the lines keep what the settings have, and what they already give is not offered again", () => {
  const settings = declared(
    "prepare: |\n  make a\n  make b\npackages: [jq, nodejs=20]\nenv: {TZ: UTC}\nservices: [redis]\ngates: [{name: test, run: 'npm test -- a,b'}]",
  );
  const mendOf = (output) => findCause(output, settings, { gate: "test" }).mend;
  expect(mendOf("Error: requires Node.js >=22.1").lines).toBe("packages: [jq, nodejs=22]");
  expect(mendOf("Error: connect ECONNREFUSED ::1:5432").lines).toBe("services: [redis, postgres]");
  expect(mendOf("bash: REGION: unbound variable").lines).toBe("env: {TZ: UTC, REGION: VALUE}");
  expect(mendOf("bash: PAY_KEY: unbound variable").lines).toBeUndefined();
  expect(mendOf("Error: connect ECONNREFUSED ::1:6379")).toBeNull();
  expect(mendOf("bash: jq: command not found")).toBeNull();
  const { lines } = mendOf("The command was stopped at its time limit of 1200 s.");
  const gates = [{ ...settings.gates[0], timeout: "40m" }];
  expect({ ...declared(lines), packages: settings.packages }).toEqual({ ...settings, gates });
});

test("colours, line endings and progress bars change nothing, and any output has a line within its excerpt", () => {
  const line = fc.oneof(fc.constantFrom(...MENDED.map(([printed]) => printed), "Error: no", "", "  "), fc.string());
  assertProperty(
    fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
      const cause = findCause(lines.join("\n"), NONE);
      const dressed = lines
        .flatMap((each) => each.split("\n"))
        .map((each) => (each.trim() ? `10%\r\x1b[31m${each.trimEnd()}\x1b[0m` : each));
      expect(findCause(dressed.join("\r\n"), NONE)).toEqual(cause);
      if (lines.some((each) => each.trim())) expect(cause.excerpt).toContain(cause.line);
      else expect(cause).toBeNull();
    }),
    { numRuns: 30 },
  );
});
