import { expect, test } from "vitest";
import { gateProject } from "../support/gate-project";

const header = (body) => `inline int sum(int a, int b) { return ${body}; }\n`;
const cases = (body) =>
  `#include <gtest/gtest.h>\n#include "../sum.h"\nTEST(Sum, Adds) { EXPECT_EQ(3, sum(1, 2)); }\n${body}\n`;
const lists = (download) => `cmake_minimum_required(VERSION 3.14)
project(shop CXX)
set(CMAKE_CXX_STANDARD 17)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
if(SHOP_BUILD_TESTS)
  include(FetchContent)
  FetchContent_Declare(${download})
  FetchContent_MakeAvailable(${download.split(" ")[0]})
  enable_testing()
  add_subdirectory(tests)
endif()
`;
const files = {
  "CMakeLists.txt": lists("googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.14.0"),
  "sum.h": header("a + b"),
  "tests/CMakeLists.txt": `add_executable(sums sum_test.cc)
target_link_libraries(sums gtest_main)
add_test(NAME sums COMMAND sums)
add_test(NAME other COMMAND true)
`,
  "tests/sum_test.cc": cases("TEST(Sum, IsRed) { FAIL(); }"),
};

test.runIf(process.env.ALL_ECOSYSTEMS)(
  "ctest names GoogleTest's cases, and runs a changed file's program alone",
  { timeout: 900_000 },
  async () => {
    const project = await gateProject(files);
    expect([project.onBase.problems, project.expected, project.onBase.alreadyRed]).toEqual([
      [],
      { test: ["Sum > Adds", "other"] },
      { test: ["Sum > IsRed"] },
    ]);
    const withCase = (text) => ({ "tests/sum_test.cc": `${files["tests/sum_test.cc"]}${text}\n` });

    const fix = await project.attempt({
      "sum.h": header("a + b > 9 ? 9 : a + b"),
      ...withCase("TEST(Sum, Stops) { EXPECT_EQ(9, sum(5, 5)); }"),
    });
    expect([fix.objections, fix.proof.red]).toMatchObject([[], { status: "proven", tests: ["Sum > Stops"] }]);
    expect(project.recorded.find(({ purpose }) => purpose === "red-proof").tests).toHaveLength(3);

    const feature = await project.attempt({
      "sum.h": `${files["sum.h"]}inline int twice(int a) { return a * 2; }\n`,
      ...withCase("TEST(Sum, Doubles) { EXPECT_EQ(4, twice(2)); }"),
    });
    expect([feature.objections, feature.proof.red]).toMatchObject([[], { status: "weak", tests: ["Sum > Doubles"] }]);
  },
);

test.runIf(process.env.ALL_ECOSYSTEMS)("a download from a host that is not allowed fails set-up, by name", async () => {
  const download = "parts URL https://downloads.invalid/shop/parts.tar.gz";
  const { baseResults } = await gateProject({ ...files, "CMakeLists.txt": lists(download) });
  expect(baseResults[0].log).toContain("The gateway refused downloads.invalid");
});
