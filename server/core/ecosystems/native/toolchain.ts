import { atLeast, leadingVersion, type PinRules } from "../pin-rules";

const MINIMUM = /^[ \t]{0,20}cmake_minimum_required\s{0,20}\(\s{0,20}VERSION\s{1,20}"?(\d+(\.\d+){1,2})/im;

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
    requestsIn: (read) => atLeast(read("CMakeLists.txt")?.match(MINIMUM)?.[1], "CMakeLists.txt"),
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
