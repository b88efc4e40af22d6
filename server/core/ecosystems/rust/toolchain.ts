import { atLeast, leadingVersion, type PinRules, type VersionRequest, versionRequest } from "../pin-rules";
import { readToml, tableAt } from "../read-config";

const TOOLCHAIN_FILES = ["rust-toolchain", "rust-toolchain.toml"];
const FIRST_RELEASE_OF_EDITION = new Map(Object.entries({ 2021: "1.56", 2024: "1.85" }));

function channelIn(text: string | undefined, source: string): VersionRequest[] {
  const channel = String(tableAt(readToml(text), "toolchain").channel ?? text?.trim());
  if (!channel.startsWith("nightly")) return versionRequest("pin", leadingVersion(channel), source);
  const note = `${source} asks for nightly Rust. A stable one is used, with its unstable features switched on.`;
  return [{ kind: "limit", range: "*", source, substitute: { env: { RUSTC_BOOTSTRAP: "1" }, note } }];
}

function requestsIn(read: (path: string) => string | undefined): VersionRequest[] {
  const manifest = readToml(read("Cargo.toml"));
  return [
    ...TOOLCHAIN_FILES.flatMap((file) => channelIn(read(file), file)),
    ...[tableAt(manifest, "package"), tableAt(manifest, "workspace", "package")].flatMap((table) =>
      atLeast(table["rust-version"] ?? FIRST_RELEASE_OF_EDITION.get(String(table.edition)), "Cargo.toml"),
    ),
  ];
}

export const rustPins: PinRules[] = [
  {
    title: "Rust",
    program: "rustc",
    names: ["rust"],
    calledAs: /^(cargo|rustc|maturin)$/,
    markers: ["Cargo.toml"],
    variable: "RUST_VERSION",
    files: [],
    mustMatch: false,
    versionIn: leadingVersion,
    channels: [[/^(stable|beta|nightly|latest)/, "*"]],
    reads: [...TOOLCHAIN_FILES, "Cargo.toml"],
    requestsIn,
    significantParts: 2,
    newerServes: true,
    versionArgs: ["--version"],
    folders: [".rustup/toolchains"],
    systemNames: null,
    installer: "rustup toolchain install",
    conda: { name: "rust" },
  },
];
