import { expect, it } from "vitest";
import { accountForErrors } from "./account-for-errors";

function account(steps, more = {}) {
  const results = steps.map(([line, exitCode, output]) => ({
    step: { words: line.split(" ") },
    exitCode,
    output,
    failures: 0,
  }));
  return accountForErrors({
    exitCode: 0,
    results,
    failures: 0,
    unwatched: [],
    output: "",
    scratch: "/r",
    root: "/w",
    ...more,
  });
}
const lint = ["lint", 1, "a.js:1:1: error: unused\na.js:2:1: warning: slow\n"];

it("counts warnings only where they fail the step", () => {
  expect(account([lint])).toMatchObject({
    exitCode: 1,
    errors: [{ message: "error: unused" }],
    unexplained: undefined,
  });
  expect(account([["lint --max-warnings=0", ...lint.slice(1)]]).errors).toHaveLength(2);
  expect(account([["lint", 0, "a.js:2:1: warning: slow\n"]])).toEqual({ exitCode: 0, ignoredExits: [] });
});

it.each([
  [[lint, ["types", 2, "Segmentation fault\n"]], {}, "`types` exited with 2"],
  [[["cc a.c", 1, "a.c:1:10: fatal error: x.h: No such file\n"]], {}, "did not check everything"],
  [[["tsc", 2, "node_modules/a/a.d.ts(1,18): error TS1005: ',' expected.\n"]], {}, "did not check everything"],
  [[["tsc", 2, "tsconfig.json(1,60): error TS5102: Option 'a' has been removed.\n"]], {}, "did not check everything"],
  [[["node lint.js", 1, `${lint[2]}TypeError: x\n\nNode.js v20.1.0\n`]], {}, "did not check everything"],
  [[["mvn pmd:check", 1, "[ERROR] A.java:7: Unused\n[INFO] app ..... SKIPPED\n"]], {}, "did not check everything"],
  [[lint], { unwatched: ["turbo lint"] }, "no telling whether `turbo lint`"],
  [[lint], { exitCode: 3 }, "Exit code 3"],
])("says why the errors may not be all that is wrong", (steps, more, why) => {
  expect(account(steps, more).unexplained).toContain(why);
});
