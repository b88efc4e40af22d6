import { minVersion, rcompare, validRange } from "semver";
import { leadingVersion, type PinRules, type VersionRequest, versionRequest } from "../pin-rules";
import { asObject, readObject, tableAt } from "../read-config";

const RELEASE_NAMES = new Map(
  Object.entries({ erbium: "12", fermium: "14", gallium: "16", hydrogen: "18", iron: "20", jod: "22", krypton: "24" }),
);

/** The oldest Node that a package manager runs on, from each of its major versions on. The newest comes first. */
const NODE_FOR_MANAGER: [manager: string, from: number, node: string][] = [
  ["pnpm", 11, ">=22.13"],
  ["pnpm", 9, ">=18.12"],
  ["yarn", 4, ">=18.12"],
  ["npm", 12, "^22.22.2 || >=24.15"],
  ["npm", 11, "^20.17 || >=22.9"],
];

const LOCKFILES = ["package-lock.json", "pnpm-lock.yaml"];
const LOCKED_ENGINE = /engines"?: \{[^{}]{0,100}?\bnode"?: ["']?([^"',}\n]{1,100})/g;

/** The highest minimum among the locked packages. Their maximums are mostly those of builds for other systems. */
function lockedMinimum(lockfile = ""): string | undefined {
  const ranges = new Set(Array.from(lockfile.matchAll(LOCKED_ENGINE), ([, range = ""]) => range));
  const [highest] = [...ranges].flatMap((range) => (validRange(range) && minVersion(range)) || []).sort(rcompare);
  return highest && `>=${highest.version}`;
}

function requestsIn(read: (path: string) => string | undefined): VersionRequest[] {
  const manifest = readObject(read("package.json"));
  const development = (key: string): Record<string, unknown>[] =>
    [tableAt(manifest, "devEngines")[key]].flat().map(asObject);
  const [declared] = development("packageManager");
  const [, manager, major] =
    /^(\w+)@\D{0,2}(\d+)/.exec(String(manifest.packageManager ?? `${declared?.name}@${declared?.version}`)) ?? [];
  const needed = NODE_FOR_MANAGER.find(([name, from]) => name === manager && Number(major) >= from)?.[2];
  return [
    ...versionRequest("pin", tableAt(manifest, "volta").node, "package.json"),
    ...versionRequest("limit", needed, "package.json"),
    ...versionRequest("limit", development("runtime").find(({ name }) => name === "node")?.version, "package.json"),
    ...versionRequest("limit", tableAt(manifest, "engines").node, "package.json"),
    ...LOCKFILES.flatMap((file) => versionRequest("dependency", lockedMinimum(read(file)), file)),
  ];
}

export const nodePins: PinRules[] = [
  {
    title: "Node",
    program: "node",
    names: ["node", "nodejs", "javascript-node", "typescript-node"],
    calledAs: /^(node|npm|npx|pnpm|pnpx|yarn|corepack|bunx?)$/,
    markers: ["package.json"],
    variable: "NODE_VERSION",
    files: [".nvmrc", ".node-version"],
    mustMatch: true,
    versionIn: (word) => leadingVersion(word) ?? RELEASE_NAMES.get(word.replace("lts/", "")),
    channels: [
      [/^lts\/-\d$/, ">=22"],
      [/^(lts(\/.*)?|latest|current|node|stable)$/, ">=24"],
    ],
    reads: ["package.json", ...LOCKFILES],
    requestsIn,
    significantParts: 1,
    newerServes: false,
    usualLine: "24",
    versionArgs: ["--version"],
    folders: [
      ".nvm/versions/node",
      ".volta/tools/image/node",
      ".asdf/installs/nodejs",
      ".local/share/mise/installs/node",
    ],
    systemNames: null,
    installer: "nvm install",
    conda: {
      name: "nodejs",
      // Addons build against these headers, with no download. Those of libuv, zlib and OpenSSL lie outside Node's own.
      links: { "deps/uv/include": "include" },
      env: (prefix) => ({ npm_config_nodedir: prefix }),
    },
  },
];
