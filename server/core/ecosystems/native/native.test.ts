import { expect, test } from "vitest";
import { proposeCmake } from "./propose";
import { readCmake } from "./read-cmake";
import { readCtest } from "./read-ctest";

const TESTED = "project(my-shop)\nenable_testing()\nadd_test(NAME a COMMAND a)\n";
function propose(lists, { ci = [], ...others } = {}) {
  const files = { "CMakeLists.txt": lists, ...others };
  return proposeCmake({ paths: Object.keys(files), read: (path) => files[path], ciCommands: ci });
}
const optionsOf = (proposal) => proposal.gates[0].run.match(/(?<= -D)\S+/g) ?? [];

test("reads calls in any case, past comments, quotes and a byte-order mark", () => {
  expect(readCmake('\uFEFFOPTION (A "a ) #b" ON) # c(d)\r\n#[[ e(f)\n]] if((G))')).toEqual([
    { name: "option", args: ["A", "a ) #b", "ON"] },
    { name: "if", args: ["G"] },
  ]);
});

test.each([
  ...["BUILD_TESTING", "SHOP_TEST", "SHOP_BuildTests", "ENABLE_SHOP_TESTS", "MY_SHOP_BUILD_UNIT_TESTS"].map((name) => [
    name,
    true,
  ]),
  ...["SHOP_BUILD_SLOW_TESTS", "SHOP_CUDA_TEST", "DISABLE_TESTS", "USE_GTEST", "SHOP_LATEST"].map((name) => [
    name,
    false,
  ]),
])("the option %s turns the suite on: %s", (name, isOn) => {
  expect(optionsOf(propose(`${TESTED}option(${name} "" OFF)`))).toEqual(isOn ? [`${name}=ON`] : []);
});

test("takes test options from CI and presets, and other options only where CI's jobs agree", () => {
  const options = ["SLOW_TESTS_TOO", "UTILS", "SHARED", "FUZZ_TESTS", "SHOP_DEVELOPER_MODE"];
  const proposal = propose(TESTED + options.map((name) => `option(${name} "")`).join("\n"), {
    ci: [
      "cmake -D UTILS=ON -DSHARED=ON -DSLOW_TESTS_TOO:BOOL=ON .",
      "cmake -DUTILS=ON -DFUZZ_TESTS=ON .",
      "ctest -LE 'net work'",
    ],
    "CMakePresets.json": JSON.stringify({ configurePresets: [{ cacheVariables: { SHOP_DEVELOPER_MODE: true } }] }),
  });
  expect(optionsOf(proposal)).toEqual(["UTILS=ON", "SLOW_TESTS_TOO=ON", "SHOP_DEVELOPER_MODE=ON"]);
  expect(proposal.gates[0].run).toMatch(/-LE 'net work'$/);
});

test("installs the libraries that the folders in the build require", () => {
  const proposal = propose("find_package(ZLIB REQUIRED)\nfind_package(PNG)\nadd_subdirectory(tests)", {
    "tests/CMakeLists.txt": "enable_testing()\nfind_package(Catch2 2.13)",
    "tests/consumer/CMakeLists.txt": "find_package(fmt REQUIRED)",
  });
  expect(proposal).toMatchObject({ setup: null, packages: ["zlib", "catch2=2"] });
  expect(proposal.gates[0].run).toContain("--test-dir cmake-build/tests ");
});

test("has a package stand in for a known download, and leaves any other to set-up", () => {
  const { setup, packages } = propose(`${TESTED}CPMAddPackage("gh:fmtlib/fmt#10.0.0")
    FetchContent_Declare(parts GIT_REPOSITORY https://example.com/shop/parts.git)`);
  expect(setup).toMatch(/^use_cmake_package fmt fmt && prefetch cmake /);
  expect(packages).toContain("fmt");
});

test("only builds a project without tests, and leaves another language's extension to that language", () => {
  expect(propose("add_library(a a.c)").gates).toMatchObject([{ name: "build" }]);
  expect(propose("add_library(a a.c)", { "package.json": "" })).toBeNull();
  expect(propose(`${TESTED}pybind11_add_module(a a.cc)`, { "pyproject.toml": "" })).toBeNull();
  expect(propose(TESTED, { "pyproject.toml": "" }).gates).toMatchObject([{ name: "test" }]);
});

const printed = (planned, ...cases) =>
  `<system-out>[==========] Running ${planned} tests\n${cases
    .map(([name, end]) => `[ RUN      ] ${name}\n${end ? `[ ${end} ] ${name} (0 ms)\n` : ""}`)
    .join("")}</system-out>`;

test.each([
  ["run", "", ["all passed"], null],
  ["disabled", "", ["all skipped"], null],
  ["notrun", '<skipped message="SKIP_RETURN_CODE=77"/>', ["all skipped"], null],
  ["notrun", '<skipped message="Unable to find executable"/>', ["all failed"], null],
  ["fail", printed(2, ["A.b", "OK"], ["A.c", "FAILED"]), ["A > b passed", "A > c failed"], null],
  ["fail", printed(1, ["A.b", "OK"]), ["A > b passed", "all failed"], null],
  ["run", printed(1, ["A.b", "FAILED"]), ["all passed"], null],
  ["fail", printed(2, ["A.b"]), ["A > b failed"], "is cut short: all ended before its last test"],
])("reads a ctest result of %s with %j", (status, inner, tests, problem) => {
  const report = readCtest(`<testsuite><testcase name="all" status="${status}">${inner}</testcase></testsuite>`);
  expect([report.tests.map((each) => `${each.name} ${each.status}`), report.problem]).toEqual([tests, problem]);
});
