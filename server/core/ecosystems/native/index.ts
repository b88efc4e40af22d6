import type { Ecosystem } from "../ecosystem";
import { ctest } from "./ctest";
import { failures } from "./failures";
import { BUILD_FOLDER, CMAKE_FILE, proposeCmake } from "./propose";
import { setup } from "./setup";
import { nativePins } from "./toolchain";

/** C and C++, built with CMake. */
export const native: Ecosystem = {
  name: "native",
  packages: {
    manifests: [CMAKE_FILE],
    dependenciesIn: () => [],
    formats: [],
    index: null,
    manager: null,
    lockfiles: {},
  },
  proposal: {
    markers: ["CMakeLists.txt"],
    reads: ["CMakePresets.json"],
    workspaceSigns: { "CMakeLists.txt": /./ },
    propose: proposeCmake,
  },
  setup,
  env: { always: {}, installing: {}, relocking: {}, offline: {}, container: {} },
  registries: { hosts: [], gatewayEnv: () => ({}), configure: null, whyWithhold: null },
  toolchain: {
    programs: [],
    singleFiles: [],
    packages: { cmake: "cmake", ctest: "cmake", ninja: "ninja" },
    shim: null,
    etc: [],
    binFolders: [],
    pins: nativePins,
  },
  output: {
    litter: [`${BUILD_FOLDER}/`, `${BUILD_FOLDER}-*/`, "CMakeFiles/", "CMakeCache.txt", "CTestTestfile.cmake"],
    buildFolders: [],
    installFolders: [],
    generated: [],
    noise: [],
  },
  source: null,
  tools: {
    runners: [ctest],
    checkingModes: [],
    keepGoingFlags: [],
    secondCauses: [],
    settingsFiles: [],
    sharedSettings: {},
    runnerHooks: [
      [/(^|\/)CTestCustom\.cmake(\.in)?$/],
      [CMAKE_FILE, /\b(WILL_FAIL|PASS_REGULAR_EXPRESSION|SKIP_RETURN_CODE|SKIP_REGULAR_EXPRESSION)\b/],
    ],
  },
  failures,
  patterns: {
    testFile: /([_.-](unit)?tests?|(^|\/)test_[^/]+|(^|\/)(unit_?)?tests?\/(.*\/)?[^/]*[tT]est[^/]*)\.(c|cc|cpp|cxx)$/,
    testHelper: /(^|\/)unit_?tests?\//,
    wellKnown: /^(cmake|ctest)$/,
  },
};
