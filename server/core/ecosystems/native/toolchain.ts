import { atLeast, leadingVersion, type PinRules } from "../pin-rules";
import { minimumVersion, readCmake } from "./read-cmake";

export const nativePins: PinRules[] = [
  {
    title: "CMake",
    program: "cmake",
    names: ["cmake"],
    calledAs: /^(cmake|ctest)$/,
    markers: ["CMakeLists.txt"],
    variable: "CMAKE_VERSION",
    files: [],
    mustMatch: false,
    versionIn: leadingVersion,
    reads: ["CMakeLists.txt"],
    requestsIn: (read) =>
      atLeast(minimumVersion(readCmake(read("CMakeLists.txt"))).join(".") || undefined, "CMakeLists.txt"),
    significantParts: 2,
    newerServes: true,
    // CMake 4 refuses the old projects that many others include.
    usualLine: "3.31",
    versionArgs: ["--version"],
    folders: [],
    systemNames: null,
    installer: "mise install cmake@",
    conda: { name: "cmake" },
  },
];
