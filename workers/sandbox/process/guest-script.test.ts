import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { guestScript, quote } from "./guest-script";

test("the supervisor compiles under strict", () => {
  const input = guestScript("supervisor.pl") + guestScript("watchdog.pl");
  expect(spawnSync("perl", ["-Mstrict", "-c"], { input, encoding: "utf8" }).stderr).toBe("- syntax OK\n");
});

test("a quoted word reaches bash as it is", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."'\"\\$`!*é \n;a") }), { seed: 1, numRuns: 200 });
  const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${words.map(quote).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});
