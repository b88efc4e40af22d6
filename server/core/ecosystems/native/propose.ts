import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import { ciCalls, pickFlags } from "../ci-flags";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";
import { chooseOptions } from "./choose-options";
import { librariesOf } from "./libraries";
import { argumentsOf, type CmakeCall, minimumVersion, readCmake } from "./read-cmake";
import { DOWNLOADS } from "./setup";

export const BUILD_FOLDER = "cmake-build";
export const CMAKE_FILE = /(^|\/)CMakeLists\.txt$|\.cmake$/;
/** Other people's projects, and parts that the tests do not need. */
const ASIDE =
  /(^|\/)((third|3rd)[-_]?party|vendor|extern(als?)?|deps|contrib|g(oogle)?test[\w.-]*|examples?|samples?|docs?|bench\w*|fuzz\w*)\/|(^|\/)(Find\w+|CPM)\.cmake$/i;
const OTHER_MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/;
const ADDS_TEST = /^(add_test|\w+_(discover|add)_tests?)$/;
/** What the oldest supported systems have. Standing in for a download needs 3.24. */
const USUAL_MINOR_VERSION = 22;
/** Each compiler can take a gigabyte of the sandbox's memory. */
const JOBS = 3;

export function proposeCmake(folder: ProjectFolder): ProposedSetup | null {
  const { paths, ciCommands } = folder;
  if (!paths.includes("CMakeLists.txt")) return null;
  const files = readProject(folder);
  const all = [...files.values()].flat();
  const top = [...files].flatMap(([path, calls]) => (path.endsWith("/CMakeLists.txt") ? [] : calls));
  const hasTests = all.some(({ name }) => ADDS_TEST.test(name));
  if (paths.some((path) => OTHER_MANIFEST.test(path)) && (!hasTests || onlyBuildsExtension(all))) return null;

  const { packages, standIns, downloads } = librariesOf(all, paths);
  const [major = 3, minor = 5] = minimumVersion(files.get("CMakeLists.txt") ?? []);
  const configure = [
    `cmake -S . -B ${BUILD_FOLDER}`,
    ...(downloads || standIns.length > 0 ? [`-C ${DOWNLOADS}`] : []),
    ...chooseOptions(folder, top).map((option) => `-D${option}`),
    // CMake 4 refuses older projects without this.
    ...(major * 100 + minor < 305 ? ["-DCMAKE_POLICY_VERSION_MINIMUM=3.5"] : []),
  ].join(" ");
  const build = [`cmake --build ${BUILD_FOLDER} --parallel ${JOBS}`, ...testTargets(ciCommands)].join(" ");
  const leftOut = pickFlags(ciCalls(ciCommands, "ctest")[0] ?? [], {
    switches: /^$/,
    withValue: /^(-L?E|--exclude-regex|--label-exclude)$/,
  });
  const testFolder = quote(posix.join(BUILD_FOLDER, enablesTests(top) ? "." : folderThatEnablesTests(files)));
  const test = [`ctest --test-dir ${testFolder} --output-on-failure`, ...leftOut].join(" ");
  const steps = [
    ...standIns.map(([name, library]) => `use_cmake_package ${name} ${library}`),
    ...(downloads ? [`prefetch ${configure}`] : []),
  ];
  const needed = major > 3 ? minor : Math.max(minor, standIns.length > 0 ? 24 : 0);
  return {
    setup: steps.join(" && ") || null,
    packages: [...packages, ...(major > 3 || needed > USUAL_MINOR_VERSION ? [`cmake>=${major}.${needed}`] : [])],
    gates: [
      hasTests || enablesTests(all)
        ? { name: "test", run: `${configure} && ${build} && ${test}` }
        : { name: "build", run: `${configure} && ${build}` },
    ],
  };
}

/** By path, the calls of the project's modules, and of the folders that its top folder leads to. */
function readProject({ paths, read }: ProjectFolder): Map<string, CmakeCall[]> {
  const own = paths.filter((path) => CMAKE_FILE.test(path) && !ASIDE.test(path));
  const reached = new Set(["CMakeLists.txt", ...own.filter((path) => path.endsWith(".cmake"))]);
  const files = new Map<string, CmakeCall[]>();
  for (const path of reached) {
    const calls = readCmake(read(path));
    files.set(path, calls);
    for (const [added = ""] of argumentsOf(calls, /^add_subdirectory$/)) {
      const [, variable = "CURRENT", rest = added] = /^\$\{(\w+_DIR)\}\/(.*)/.exec(added) ?? [];
      const [known = "", unknown] = rest.split("$");
      const start = posix.join(variable.includes("CURRENT") ? posix.dirname(path) : ".", known).replace(/^\.$/, "");
      const isAdded = (each: string): boolean =>
        unknown === undefined ? each === posix.join(start, "CMakeLists.txt") : each.startsWith(start);
      for (const each of own.filter(isAdded)) reached.add(each);
    }
  }
  return files;
}

/** Such a project is configured by the other language's build tool, and any tests that it adds are that language's. */
function onlyBuildsExtension(calls: CmakeCall[]): boolean {
  const isExtension = ({ name, args }: CmakeCall): boolean =>
    /^((pybind11|nanobind)_add_module|python3?_add_library)$/.test(name) || /SKBUILD|CMAKE_JS_/.test(args.join());
  return calls.some(isExtension) && !calls.some(({ name }) => name === "add_executable");
}

/** Some projects build their tests only when asked. The target `test` would run them. */
function testTargets(ciCommands: string[]): string[] {
  const targets = ciCalls(ciCommands, "cmake --build")
    .flatMap((args) => args.filter((_, at) => /^(-t|--target)$/.test(args[at - 1] ?? "")))
    .filter((target) => /^((build|all|unit)[-_]?tests?|tests)$/.test(target));
  return targets.length > 0 ? ["--target all", ...new Set(targets)] : [];
}

function enablesTests(calls: CmakeCall[]): boolean {
  return calls.some(({ name, args }) => name === "enable_testing" || (name === "include" && args[0] === "CTest"));
}

/** ctest finds tests only from that folder down. */
function folderThatEnablesTests(files: Map<string, CmakeCall[]>): string {
  const folders = [...files].filter(([, calls]) => enablesTests(calls)).map(([path]) => posix.dirname(path));
  return folders.toSorted((left, right) => left.length - right.length)[0] ?? ".";
}
