import { atLeast, leadingVersion, type PinRules, versionRequest } from "../pin-rules";

const MODULE_FILES = ["go.work", "go.mod"];

export const goPins: PinRules[] = [
  {
    title: "Go",
    program: "go",
    names: ["go", "golang"],
    calledAs: /^(go|gofmt|gotestsum|golangci-lint)$/,
    markers: MODULE_FILES,
    variable: "GO_VERSION",
    files: [".go-version"],
    mustMatch: false,
    versionIn: (word) => leadingVersion(word.replace(/^go/, "")),
    channels: [[/^((old)?stable|latest)$/, "*"]],
    reads: MODULE_FILES,
    requestsIn: (read) =>
      MODULE_FILES.flatMap((file) => [
        ...atLeast(read(file)?.match(/^go[ \t]+(\d+(\.\d+){1,2})/m)?.[1], file),
        ...versionRequest("tested", read(file)?.match(/^toolchain[ \t]+go(\d+(\.\d+){1,2})/m)?.[1], file),
      ]),
    significantParts: 2,
    newerServes: true,
    versionArgs: ["version"],
    folders: ["sdk", ".local/share/mise/installs/go"],
    systemNames: null,
    installer: "mise install go@",
    // It was built to call conda's own C compiler.
    conda: { name: "go", env: () => ({ CC: "gcc", CXX: "g++" }) },
  },
];
