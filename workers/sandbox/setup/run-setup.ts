import { randomUUID } from "node:crypto";
import { namedClaims } from "@/server/core/claims/uncommittable";
import { ECOSYSTEMS, toolEnv } from "@/server/core/ecosystems";
import type { RegistrySettings } from "@/server/core/ecosystems/ecosystem";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { quote } from "@/server/core/text/quote";
import { gitStep, nulSeparated, pathsIn } from "@/workers/sandbox/workspace/checkout";
import { modesOf, type TreeListing } from "@/workers/sandbox/workspace/list-tree";
import type { ExecResult, Registry } from "@/workers/sandbox/workspace/workspace";
import { HOME } from "../drivers/driver";
import { publicHosts, STORAGE_HOSTS } from "../gateway/public-hosts";
import { registrySettings } from "../gateway/registry-settings";
import type { Sandbox } from "../sandbox";
import { setupProject, unfrozen } from "./setup-command";
import type { WorkspaceSpec } from "./workspace-spec";

export const SHELL_FUNCTIONS = [
  'has() { command -v "$1" >/dev/null; }',
  ...ECOSYSTEMS.map(({ setup }) => setup.shellFunctions),
].join("\n");

export const NO_SETUP = "This project has no `setup` command, so there is nothing to install dependencies with.";

interface SetupRun {
  sandbox: Sandbox;
  spec: WorkspaceSpec;
  /** What is checked out. */
  listing: TreeListing;
  command: string;
  env?: Record<string, string>;
  timeoutMs?: number;
}

/** What set-up may reach, and the settings that point package managers there. */
export function setupAllowance({ options }: WorkspaceSpec): {
  hosts: string[];
  registries: Registry[];
  registry: RegistrySettings;
} {
  const { registries = [], allowedHosts = [] } = options;
  const registry = registrySettings(registries);
  return { hosts: [...publicHosts(), ...registry.urls, ...allowedHosts], registries, registry };
}

/** Opens the gateway for as long as `task` takes, which gets the variables that lead there. A failure names what was refused. */
export async function withGateway(
  sandbox: Sandbox,
  { hosts, registries, onRefusedHost }: { hosts: string[]; registries: Registry[]; onRefusedHost?(host: string): void },
  task: (env: Record<string, string>) => Promise<ExecResult>,
): Promise<ExecResult> {
  const refused = new Set<string>();
  // Loaded late: its certificate library is large, and a cached layer needs none of it.
  const { createGateway } = await import("../gateway/create-gateway");
  const gateway = await createGateway({
    hosts,
    redirectHosts: STORAGE_HOSTS,
    registries,
    onRefusedHost(host) {
      if (refused.has(host) || refused.size >= 50) return;
      refused.add(host);
      onRefusedHost?.(host);
    },
  });
  const listener = await sandbox.listen(gateway.server);
  try {
    const certificate = `/tmp/.gateway-${randomUUID()}.pem`;
    await sandbox.writeFile(certificate, `${gateway.certificate}\n`);
    const result = await task(gatewayEnv(`http://127.0.0.1:${listener.port}`, certificate));
    if (result.exitCode === 0 || refused.size === 0) return result;
    const note = `The gateway refused ${[...refused].join(", ")}. An admin can allow a host in the project's settings.`;
    return { ...result, output: `${result.output}\n${note}\n` };
  } finally {
    listener.close();
    gateway.close();
  }
}

/** Runs an install command, with the gateway open. */
export async function runSetup({ sandbox, spec, listing, command, env, timeoutMs }: SetupRun): Promise<ExecResult> {
  const { settings, onRefusedHost, onSetupOutput, signal } = spec.options;
  const { hosts, registries, registry } = setupAllowance(spec);
  for (const [path, text] of Object.entries(registry.files)) await sandbox.writeFile(`${HOME}/${path}`, text);
  const project = setupProject(listing, command);
  const tools = await Promise.all(ECOSYSTEMS.map(({ setup }) => setup.provideTools(project)));
  const steps = [
    'mkdir -p "$HOME/.local/bin"',
    ...spec.virtualEnvironments.map(({ create }) => create),
    ...tools.flat(),
    `bash -ec ${quote(command)}`,
    ...spec.virtualEnvironments.map(({ linkOwnPackages }) => linkOwnPackages),
  ];
  return withGateway(sandbox, { hosts, registries, onRefusedHost }, (toGateway) =>
    sandbox.exec({
      command: `${SHELL_FUNCTIONS}\nexec 2>&1\n${steps.join(" &&\n")}`,
      env: { ...spec.env, ...toolEnv("installing"), ...registry.env, ...env, ...settings.env, ...toGateway },
      timeoutMs: timeoutMs ?? sandbox.limits.setupMinutes * 60_000,
      signal,
      onOutput: (text) => onSetupOutput?.(text),
    }),
  );
}

function gatewayEnv(proxy: string, certificate: string): Record<string, string> {
  return Object.fromEntries([
    ...["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, proxy]),
    ...["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"].map((name) => [name, certificate]),
    ...ECOSYSTEMS.flatMap(({ registries }) => Object.entries(registries.gatewayEnv({ proxy, certificate }))),
  ]);
}

/**
 * Runs `setup` again in a workspace, or else a package manager's `command`. Of what it writes, only manifests, lockfiles
 * and files claimed by name reach a snapshot.
 */
export async function installDependencies(
  sandbox: Sandbox,
  spec: WorkspaceSpec,
  command?: string,
): Promise<ExecResult> {
  const { setup } = spec.options.settings;
  if (!setup) return { exitCode: 1, output: NO_SETUP, stoppedBy: null };
  const listChanged = async (): Promise<string[]> => pathsIn(await gitStep(sandbox, "untracked --modified"));
  const before = new Set([...(await listChanged()), ...namedClaims(spec.options.claims ?? [])]);
  const env = toolEnv("relocking");
  const result = await runSetup({ sandbox, spec, listing: spec.listing, command: command ?? unfrozen(setup), env });
  const written = (await listChanged()).filter((path) => !before.has(path) && !isManifestOrLockfile(path));
  const tracked = written.filter(modesOf(spec.listing.files));
  const remember = tracked.length > 0 ? `; remember_changes ${tracked.map(quote).join(" ")}` : "";
  await gitStep(sandbox, `exclude${remember}`, nulSeparated(written));
  return result;
}
