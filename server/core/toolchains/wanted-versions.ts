import { intersects, minVersion } from "semver";
import { inFolder } from "@/server/core/ecosystems/paths";
import { type PinRules, type VersionRequest, versionRequest } from "@/server/core/ecosystems/pin-rules";
import { lineOf, PINNABLE, pinnedLine, type WantedVersion, type WantedVersions } from "./choose-version";
import {
  DEVCONTAINER_FILES,
  devcontainerVersions,
  MANAGER_FILES,
  managerPins,
  type NamedVersion,
} from "./manager-files";

/** The files of a folder that can say which versions it wants. */
export const VERSION_FILES = [
  ...new Set([
    ...PINNABLE.flatMap(({ files, reads, markers }) => [...files, ...reads, ...markers]),
    ...MANAGER_FILES,
    ...DEVCONTAINER_FILES,
  ]),
];

export interface ToolchainUse {
  /** The folders that the project's commands work in. The root is "". An earlier one's word counts for more. */
  folders: string[];
  read(path: string): string | undefined;
  /** The programs that those commands call, and whether they also run scripts that may call any other. */
  programs: string[];
  runsScripts: boolean;
  /** The variables of the settings. */
  env: Record<string, string>;
  ciVersions: NamedVersion[];
}

/** What a repository asks of each toolchain that it uses. */
export function wantedVersions(use: ToolchainUse): WantedVersions {
  return Object.fromEntries(
    PINNABLE.flatMap((tool) => {
      const wanted = wantedOf(tool, use);
      return wanted.isRequired || isUsed(tool, use) ? [[tool.program, wanted]] : [];
    }),
  );
}

function isUsed({ calledAs, markers }: PinRules, { folders, read, programs, runsScripts }: ToolchainUse): boolean {
  const isMarked = folders.some((folder) => markers.some((file) => read(inFolder(folder, file)) !== undefined));
  return programs.some((program) => calledAs.test(program)) || (runsScripts && isMarked);
}

function wantedOf(tool: PinRules, { folders, read, env, ciVersions }: ToolchainUse): WantedVersion {
  const [chosen] = written(tool, "pin", env[tool.variable], tool.variable);
  if (chosen?.kind === "pin") return { pin: chosen, limits: [], tested: [], isRequired: tool.mustMatch };

  const named = (kind: "pin" | "tested", versions: NamedVersion[]): VersionRequest[] =>
    versions.flatMap(({ name, version, source }) =>
      tool.names.includes(name) ? written(tool, kind, version, source) : [],
    );
  const requests = folders.flatMap((folder) => {
    const readHere = (path: string): string | undefined => read(inFolder(folder, path));
    return [
      ...tool.files.flatMap((file) => written(tool, "pin", readHere(file), file)),
      ...named("pin", managerPins(readHere)),
      ...tool.requestsIn(readHere),
    ].map((request) => ({ ...request, source: inFolder(folder, request.source) }));
  });
  const ofKind = (kind: VersionRequest["kind"]): VersionRequest[] => requests.filter((each) => each.kind === kind);

  const required = ofKind("pin").find(({ source }) => tool.mustMatch && tool.files.includes(source));
  const limits: VersionRequest[] = [];
  const agrees = (range: string): boolean => limits.every((limit) => intersects(limit.range, range));
  for (const limit of ofKind("limit")) {
    if (agrees(limit.range) && (!required || intersects(limit.range, pinnedLine(tool, required)))) limits.push(limit);
  }
  const pin = required ?? ofKind("pin").find((each) => agrees(pinnedLine(tool, each))) ?? null;
  const tested = [[...ofKind("tested"), ...named("tested", ciVersions)], named("tested", devcontainerVersions(read))]
    .map((group) => group.map((each) => widened(tool, each)).filter(({ range }) => agrees(range)))
    .find((group) => group.length > 0);
  const isKnownToWork = (range: string): boolean => tested?.some((each) => intersects(each.range, range)) ?? true;
  if (!pin) limits.push(...ofKind("dependency").filter(({ range }) => agrees(range) && isKnownToWork(range)));
  return { pin, limits, tested: pin ? [] : (tested ?? []), isRequired: required !== undefined };
}

/** A version as people write it. A word such as `lts/*` pins nothing, but says what is known to work. */
function written(tool: PinRules, kind: "pin" | "tested", text: string | undefined, source: string): VersionRequest[] {
  const line = (text ?? "").slice(0, 2_000).replace(/#.*/g, "").trim().toLowerCase().split("\n")[0] ?? "";
  const word = line.split(/\s/)[0] ?? "";
  const version = tool.versionIn(word);
  if (version) return versionRequest(kind, version, source);
  const channel = tool.channels?.find(([pattern]) => pattern.test(word))?.[1];
  return versionRequest("tested", channel ?? (/^[<>^~*]/.test(line) ? line : undefined), source);
}

/** What was tested with one release works with the rest of its line, and in some languages with all later ones. */
function widened(tool: PinRules, request: VersionRequest): VersionRequest {
  const line = pinnedLine(tool, request);
  const oldest = tool.newerServes && minVersion(line)?.version;
  return { ...request, range: oldest ? `>=${lineOf(tool, oldest)}` : line };
}
