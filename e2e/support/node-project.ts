import type { Contract } from "@/server/core/run/plan/contract";
import { makeRepo } from "./git-fixture";

export const NODE_SETTINGS = "gates:\n  - name: test\n    run: node --test --test-reporter=tap\n    report: tap\n";

export function testFile(name: string, expression: string): string {
  return `require("node:test")(${JSON.stringify(name)}, () => require("node:assert").ok(${expression}));\n`;
}

/** A module that loads `uses` and exports its own name, with its test. */
export function moduleFiles(name: string, uses: string[] = []): Record<string, string> {
  return {
    [`src/${name}.js`]: `${uses.map((other) => `require("./${other}.js");\n`).join("")}module.exports = "${name}";\n`,
    [`test/${name}.test.js`]: testFile(`${name} works`, `require("../src/${name}.js") === "${name}"`),
  };
}

/** The contract of an issue that adds `moduleFiles(key)`. */
export function moduleIssue(key: string, more: Partial<Contract> = {}): Partial<Contract> & { key: string } {
  return { key, ...more, claims: [`src/${key}.js`, `test/${key}.test.js`, ...(more.claims ?? [])] };
}

/** A repository with one module, one passing test and no dependencies. */
export function nodeRepo(
  files: Parameters<typeof makeRepo>[0] = {},
  options?: Parameters<typeof makeRepo>[1],
): Promise<string> {
  return makeRepo({ "millwright.yml": NODE_SETTINGS, ...moduleFiles("first"), ...files }, options);
}
