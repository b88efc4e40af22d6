import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDS } from "@/e2e/support/assert-property";
import { quote } from "@/server/core/text/quote";
import { guestScript } from "./guest-script";

test("the supervisor compiles under strict", () => {
  const input = guestScript("supervisor.pl") + guestScript("watchdog.pl");
  expect(spawnSync("perl", ["-Mstrict", "-c"], { input, encoding: "utf8" }).stderr).toBe("- syntax OK\n");
});

test("a quoted word reaches bash as it is", () => {
  const word = fc.string({ unit: fc.constantFrom(..."'\"\\$`!*é \n;a") });
  const words = SEEDS.flatMap((seed) => fc.sample(word, { seed, numRuns: 100 }));
  const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${words.map(quote).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});
