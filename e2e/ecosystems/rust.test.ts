import { expect, test } from "vitest";
import { gateProject } from "../support/gate-project";

const lib = "pub fn add(a: u32, b: u32) -> u32 {\n    return a + b;\n}\n";
const crate = {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": lib,
  "tests/add.rs": "#[test]\nfn adds() { assert_eq!(shop::add(1, 2), 3); }\n#[test]\n#[ignore]\nfn slow() {}\n",
};

test.runIf(process.env.ALL_ECOSYSTEMS)("nextest names its tests, and runs a changed file alone", async () => {
  const project = await gateProject({ ...crate, ".config/nextest.toml": "[profile.default]\nretries = 1\n" });
  expect([project.settings.gates[0].run, project.onBase.problems, project.expected]).toEqual([
    "cargo nextest run --workspace --offline",
    [],
    { test: ["adds"] },
  ]);
  const { proof, objections } = await project.attempt({
    "src/lib.rs": lib.replace("a + b", "a.saturating_add(b)"),
    "tests/large.rs": "#[test]\nfn saturates() { assert_eq!(shop::add(u32::MAX, 1), u32::MAX); }\n",
  });
  expect([objections, proof.red]).toEqual([[], { status: "proven", tests: ["saturates"] }]);
  expect(project.recorded.find(({ purpose }) => purpose === "red-proof").tests).toHaveLength(1);
});

test.runIf(process.env.ALL_ECOSYSTEMS)("an old error of Clippy in the library hides no new one in a test", async () => {
  const gates = [{ name: "lint", run: "cargo clippy --all-targets -- -D warnings" }];
  const project = await gateProject({ ...crate, "millwright.yml": JSON.stringify({ gates }) });
  expect(project.onBase).toMatchObject({ problems: [], redChecks: [{ errors: [{ file: "src/lib.rs" }] }] });
  expect(await project.tree({ "src/lib.rs": `// Sums.\n${lib}` })).toMatchObject([{ status: "passed" }]);
  expect(await project.tree({ "tests/more.rs": "#[test]\nfn more() { let unused = 1; }\n" })).toMatchObject([
    { status: "failed", summary: expect.stringMatching(/^1 new error: tests\/more.rs/) },
  ]);
});
