import { expect, test } from "vitest";
import { parseSettings } from "./parse-settings";
import { withChange } from "./settings-change";
import { writeSettings } from "./write-settings";

const read = (text) => parseSettings({ file: "millwright.yml", text }).settings;
const change = {
  setup: "make: all",
  gates: [
    { name: "test", run: "true" },
    { name: "lint", run: "lint" },
  ],
  withoutGates: ["old"],
  preview: { run: "serve", port: 3000 },
};

test("comments, other keys and line endings stay", () => {
  const text =
    "# Ours\nsetup: npm ci # slow\nenv: { TZ: UTC }\ngates:\n  # The suite\n  - name: test\n    run: npm test # all\n  - { name: old, run: old }\n";
  const written =
    '# Ours\nsetup: "make: all" # slow\nenv: { TZ: UTC }\ngates:\n  # The suite\n  - name: test\n    run: "true" # all\n  - name: lint\n    run: lint\npreview:\n  run: serve\n  port: 3000\n';
  expect(writeSettings(text, change)).toBe(written);
  const windows = (lines) => `\uFEFF${lines.replaceAll("\n", "\r\n")}`;
  expect(writeSettings(windows(text), change)).toBe(windows(written));
  expect(writeSettings("# Nothing yet\n", change)).toContain("# Nothing yet");
});

test("prepare, packages, variables and services are written, and the items that stay keep their comments", () => {
  const text = "packages:\n  - jq # for the scripts\n  - old\nenv:\n  TZ: UTC # always\n";
  const more = { prepare: "make", packages: ["jq", "ruby=3.3"], env: { TZ: "UTC", N: "1" }, services: ["redis"] };
  const written = writeSettings(text, more);
  expect(read(written)).toEqual(withChange(read(text), more));
  expect(written).toMatch(/jq # for the scripts.*TZ: UTC # always/s);
});

test.each([
  "",
  "setup:\ngates:\npreview:\n",
  "gates: []\npreview: { run: old, port: 4000 }\n",
  "setup: &s make\nprepare: *s\n",
  "gates:\n  - &g { name: old, run: x, timeout: 1m }\n  - { <<: *g, name: test }\n  - { <<: *g, name: other }\n",
])("the file says what was signed: %j", (text) => {
  const removal = { setup: "", preview: null };
  const written = read(writeSettings(text, change));
  expect(written).toEqual(withChange(read(text), change));
  expect(read(writeSettings(writeSettings(text, change), removal))).toEqual({
    ...written,
    setup: "",
    preview: undefined,
  });
});
