import { expect, it } from "vitest";
import { checkPrinter } from "./check-printer";

function printerWith(secrets) {
  const written = [];
  return { ...checkPrinter((text) => written.push(text), secrets), printed: () => written.join("") };
}

it("labels whole lines, and prints the rest when a gate ends", () => {
  const { output, end, printed } = printerWith([]);
  output(null, "installed\n");
  output("lint", "one ");
  output("test", "first\nlast");
  output("lint", "line\n");
  end("test");
  expect(printed()).toBe("[setup] installed\n[test] first\n[lint] one line\n[test] last\n");
});

it("shows no part of a secret that spans lines and writes", () => {
  const { output, end, printed } = printerWith(["upper-half-1234\nlower-half-5678"]);
  output("test", "key: upper-half-1234\n");
  output("test", "lower-half-5678\ndone");
  end("test");
  expect(printed()).toMatch(/^\[test\] key: \S+\n\[test\] done\n$/);
  expect(printed()).not.toContain("half");
});
