import { readFile } from "node:fs/promises";
import { MillwrightError } from "@/server/core/errors";
import { quote } from "@/server/core/text/quote";
import { packageName } from "@/server/core/toolchains/plan-installs";
import { type Driver, TOOLS_DIR, type ToolsLayer } from "../drivers/driver";
import { onPath } from "../drivers/find-toolchains";
import { guestScript } from "../process/guest-script";
import { hashOf } from "../store/hash-of";
import { useLayer } from "../store/use-layer";
import { type Startup, withSandbox } from "../with-sandbox";
import { failureText } from "./dependency-layer";
import { withGateway } from "./run-setup";

const CHANNEL_HOSTS = ["conda.anaconda.org/conda-forge/*"];
const DAY_MS = 86_400_000;
const MAX_ANSWER_BYTES = 1_000_000;

/** Nothing of a project is in it, so every project can share what it makes. */
export interface CondaRequest {
  startup: Startup;
  /** The live folder that keeps the layers from being swept. */
  user: string;
  signal: AbortSignal | undefined;
  onProgress?(text: string): void;
}

export class CondaFailed extends MillwrightError {
  constructor(problem: string) {
    super("unavailable", problem);
  }
}

/** What an admin must do before anything can be installed, or null. An image's own micromamba serves too. */
export function installerAdvice(driver: Driver): string | null {
  if (process.env.MILLWRIGHT_CONDA === "off") return "Unset MILLWRIGHT_CONDA";
  if (driver.has("micromamba")) return null;
  // The machine's is copied into the sandbox, where only a Linux program runs.
  if (process.platform !== "linux") return "Put micromamba in the sandbox's image";
  return onPath("micromamba") ? null : "Put micromamba on the worker's PATH";
}

export function canInstall(driver: Driver): boolean {
  return installerAdvice(driver) === null;
}

/** What decides whether a package that was installed for one driver runs under another. */
function platformOf(driver: Driver): unknown {
  return [driver.name === "container" ? driver.key : process.arch, process.getuid?.()];
}

/** Runs functions of guest/install-packages.sh, and returns the lines of their answer. */
function runMamba(
  { startup, signal }: CondaRequest,
  calls: string[][],
  disk: { layers?: string[]; saveAs?: string; makesTools?: boolean },
): Promise<string[]> {
  return withSandbox({ ...startup, ...disk }, async (sandbox) => {
    const own = process.platform === "linux" && onPath("micromamba");
    const steps = calls.map((words) => words.map(quote).join(" "));
    if (own) {
      await sandbox.writeFile("/tmp/micromamba/micromamba", await readFile(own));
      steps.unshift("chmod +x /tmp/micromamba/micromamba");
    }
    const result = await withGateway(sandbox, { hosts: CHANNEL_HOSTS, registries: [] }, (env) =>
      sandbox.exec({
        command: `${guestScript("install-packages.sh")}\n: >/tmp/answer\n${steps.join(" &&\n")}`,
        env: { ...startup.driver.env, ...env },
        timeoutMs: startup.limits.setupMinutes * 60_000,
        signal,
      }),
    );
    if (result.exitCode !== 0) throw new CondaFailed(failureText(result).slice(-2_000));
    return String(await sandbox.readFile("/tmp/answer", MAX_ANSWER_BYTES)).match(/.+/g) ?? [];
  });
}

/** The channel's index, fetched once a day. No package's code runs in its sandbox, and no other can change it. */
async function indexLayer(request: CondaRequest): Promise<string> {
  const name = `conda-index-${hashOf([platformOf(request.startup.driver), Math.floor(Date.now() / DAY_MS)])}`;
  const build = (saveAs: string): Promise<unknown> => runMamba(request, [["fetch_index"]], { saveAs });
  return (await useLayer({ ...request, name, build })).folder;
}

/**
 * The version of a package that `choose` takes from those on offer. It is kept under `key`, so that a new release
 * changes no project's toolchain in the middle of a run.
 */
export async function chosenVersion(
  request: CondaRequest,
  { name, key, choose }: { name: string; key: unknown; choose(offered: string[]): string },
): Promise<string> {
  const layer = await useLayer({
    ...request,
    name: `conda-version-${hashOf([platformOf(request.startup.driver), name, key])}`,
    build: async () =>
      choose(await runMamba(request, [["offered_versions", name]], { layers: [await indexLayer(request)] })),
  });
  return layer.facts;
}

/** A layer that holds the packages under one prefix. `key` names the builds that were installed. */
export async function packagesLayer(
  request: CondaRequest,
  options: { packages: string[]; withDependencies: boolean; linksLibraries: boolean; links: Record<string, string> },
): Promise<ToolsLayer & { prefix: string; key: string }> {
  const { packages, withDependencies, linksLibraries, links } = options;
  const { driver } = request.startup;
  const name = hashOf([options, platformOf(driver), linksLibraries && driver.key, guestScript("install-packages.sh")]);
  const prefixName = `${packageName(packages[0] ?? "")}-${name.slice(0, 12)}`;
  const prefix = `${TOOLS_DIR}/${prefixName}`;
  const calls = [
    ["install_packages", prefix, ...(withDependencies ? [] : ["--no-deps"]), ...packages],
    ["link_programs", prefix, ...packages.map(packageName)],
    ...Object.entries(links).map((pair) => ["link_folder", prefix, ...pair]),
    ...(linksLibraries ? [["link_libraries", prefix]] : []),
  ];
  const { folder, facts } = await useLayer({
    ...request,
    name: `conda-${name}`,
    async build(saveAs) {
      request.onProgress?.(`Installing ${packages.join(", ")} from conda-forge.\n`);
      return hashOf(await runMamba(request, calls, { layers: [await indexLayer(request)], saveAs, makesTools: true }));
    },
  });
  return { folder, name: prefixName, prefix, key: facts };
}
