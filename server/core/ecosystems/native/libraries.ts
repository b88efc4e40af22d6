import { argumentsOf, type CmakeCall } from "./read-cmake";

/** By the name that `find_package` is given, the conda-forge package. */
const PACKAGES = {
  absl: "libabseil",
  benchmark: "benchmark",
  BISON: "bison",
  Boost: "libboost-devel",
  BZip2: "bzip2",
  Catch2: "catch2",
  CLI11: "cli11",
  cmocka: "cmocka",
  CURL: "libcurl",
  cxxopts: "cxxopts",
  doctest: "doctest",
  Eigen3: "eigen",
  EXPAT: "expat",
  FLEX: "flex",
  fmt: "fmt",
  Freetype: "freetype",
  gflags: "gflags",
  glog: "glog",
  GTest: "gmock",
  ICU: "icu",
  JPEG: "libjpeg-turbo",
  jsoncpp: "jsoncpp",
  LibArchive: "libarchive",
  LibLZMA: "xz",
  LibXml2: "libxml2-devel",
  nlohmann_json: "nlohmann_json",
  OpenSSL: "openssl",
  PkgConfig: "pkg-config",
  PNG: "libpng",
  Protobuf: "libprotobuf",
  spdlog: "spdlog",
  SQLite3: "libsqlite",
  TBB: "tbb-devel",
  TIFF: "libtiff",
  "yaml-cpp": "yaml-cpp",
  ZLIB: "zlib",
  zstd: "zstd",
};
type Library = keyof typeof PACKAGES;

/** By its repository's name, each library whose installed form has the targets that its source has. */
const STAND_INS = new Map<string, Library>([
  ...(["benchmark", "Catch2", "CLI11", "cxxopts", "doctest", "fmt", "spdlog", "yaml-cpp"] as const).map(
    (name): [string, Library] => [name.toLowerCase(), name],
  ),
  ["googletest", "GTest"],
  ["json", "nlohmann_json"],
]);
const TEST_LIBRARY = /^(GTest|Catch2|doctest|cmocka)$/;
const ADDRESS = /^(\w+:\/\/[^/]+\/|git@[^:]+:|gh:)[^/]+\/([\w-]+)/;

interface Libraries {
  packages: string[];
  /** The downloads that a package replaces: the name that the project gives each, and the library's own. */
  standIns: [name: string, library: string][];
  /** Whether anything else is downloaded while configuring. */
  downloads: boolean;
}

export function librariesOf(calls: CmakeCall[], paths: string[]): Libraries {
  const remote = argumentsOf(calls, /^(fetchcontent_declare|cpm(add|find)package)$/).flatMap((args) => {
    const address = args.includes("GITHUB_REPOSITORY") ? `gh:${after(args, "GITHUB_REPOSITORY")}` : undefined;
    const repository = [address, ...args].map((arg) => ADDRESS.exec(arg ?? "")?.[2]).find(Boolean);
    const [first = ""] = args;
    const name = after(args, "NAME") ?? (ADDRESS.test(first) ? repository : first) ?? "";
    const library = /^[\w-]+$/.test(name) ? STAND_INS.get(repository?.toLowerCase() ?? "") : undefined;
    return repository || args.includes("GIT_REPOSITORY") ? [{ name, library, args }] : [];
  });
  const isVendored = (library: string): boolean => {
    const header = `/${library === "Catch2" ? "catch" : library.toLowerCase()}.h`;
    return paths.some((path) => path.endsWith(header) || path.endsWith(`${header}pp`));
  };
  const found = argumentsOf(calls, /^find_package$/).flatMap(([name = "", ...args]) => {
    const library = (Object.keys(PACKAGES) as Library[]).find((each) => each.toLowerCase() === name.toLowerCase());
    const isNeeded = library && (args.includes("REQUIRED") || TEST_LIBRARY.test(library)) && !isVendored(library);
    return isNeeded ? [{ library, args }] : [];
  });
  const specs = [...found, ...remote].flatMap(({ library, args }) => (library ? specOf(library, args) : []));
  return {
    packages: [...new Set(specs)].filter((spec) => !specs.some((other) => other.startsWith(`${spec}=`))),
    standIns: [...new Map(remote.flatMap(({ name, library }) => (library ? [[name, library] as const] : [])))],
    downloads: remote.some(({ library }) => !library),
  };
}

function after(args: string[], keyword: string): string | undefined {
  return args.includes(keyword) ? args[args.indexOf(keyword) + 1] : undefined;
}

/** Catch2's two major versions have different headers. */
function specOf(library: Library, args: string[]): string {
  const isOldCatch = library === "Catch2" && args.some((arg) => /(^|[@#/])v?2(\.\d|\.x|$)/.test(arg));
  return isOldCatch ? "catch2=2" : PACKAGES[library];
}
