import { randomUUID } from "node:crypto";
import { guestScript, quote } from "@/workers/sandbox/process/guest-script";
import { type Listing, readText } from "@/workers/sandbox/workspace/list-tree";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { HOME } from "../drivers/driver";
import { registrySettings } from "../gateway/registry-settings";
import { PUBLIC_REGISTRIES } from "../gateway/rules";
import type { Sandbox } from "../sandbox";
import { readPackageJson } from "./package-json";
import type { Recipe } from "./read-recipe";

const PROXY_VARIABLES = [
  "HTTP_PROXY",
  "HTTPS_PROXY",
  "http_proxy",
  "https_proxy",
  "YARN_HTTP_PROXY",
  "YARN_HTTPS_PROXY",
];
const CERTIFICATE_VARIABLES = [
  ...["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  ...["GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"],
];
const INSTALL_ENV = {
  ...{ npm_config_audit: "false", npm_config_fund: "false", npm_config_prefix: `${HOME}/.local` },
  ...{ PIP_CACHE_DIR: "/tmp/.pip", NODE_USE_ENV_PROXY: "1" },
  // Install scripts like to set git's options, and `.git` is read-only.
  GIT_CONFIG: "/tmp/.gitconfig",
};

interface SetupRun {
  sandbox: Sandbox;
  recipe: Recipe;
  /** What is checked out. */
  listing: Listing;
  command: string;
  env?: Record<string, string>;
}

/** Runs an install command, with the gateway open for as long as it takes. */
export async function runSetup({ sandbox, recipe, listing, command, env }: SetupRun): Promise<ExecResult> {
  const { settings, registries = [], allowedHosts = [], onRefusedHost, onSetupOutput, signal } = recipe.options;
  const refused = new Set<string>();
  const registry = registrySettings(registries);
  // Loaded late: its certificate library is large, and a cached layer needs none of it.
  const { createGateway } = await import("../gateway/create-gateway");
  const gateway = await createGateway({
    hosts: [...PUBLIC_REGISTRIES, ...registry.urls, ...allowedHosts],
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
    for (const [path, text] of Object.entries(registry.files)) await sandbox.writeFile(`${HOME}/${path}`, text);
    const python = "VIRTUAL_ENV" in recipe.env;
    const steps = [
      'mkdir -p "$HOME/.local/bin"',
      ...(python ? ["provide_virtualenv"] : []),
      ...(await toolSteps(listing, command)),
      `bash -ec ${quote(command)}`,
      ...(python ? ["link_own_packages"] : []),
    ];
    const result = await sandbox.exec({
      command: `${guestScript("setup.sh")}\nexec 2>&1\n${steps.join(" &&\n")}`,
      env: {
        ...{ ...recipe.env, ...INSTALL_ENV, ...registry.env, ...env, ...settings.env },
        ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${listener.port}`])),
        ...Object.fromEntries(CERTIFICATE_VARIABLES.map((name) => [name, certificate])),
      },
      timeoutMs: sandbox.limits.setupMinutes * 60_000,
      signal,
      onOutput: (text) => onSetupOutput?.(text),
    });
    if (result.exitCode === 0 || refused.size === 0) return result;
    const note = `The gateway refused ${[...refused].join(", ")}. An admin can allow a host in the project's settings.`;
    return { ...result, output: `${result.output}\n${note}\n` };
  } finally {
    listener.close();
    gateway.close();
  }
}

/** Calls of guest/setup.sh that provide the package managers which the command names. */
async function toolSteps(listing: Listing, command: string): Promise<string[]> {
  const names = (tool: string): boolean => new RegExp(`(^|[\\s;&|(/])(${tool})($|[\\s;&|)])`).test(command);
  const [, pinnedTool, pin] = (await readPackageJson(listing)).packageManager?.match(/^(\w+)@(\d[\w.-]*)/) ?? [];
  const steps = ["uv", "poetry", "pipenv"].filter(names).map((tool) => `provide_python_tool ${tool}`);
  if (pinnedTool === "pnpm") steps.push(`provide_npm_tool pnpm pnpm@${pin} pinned`);
  else if (names("pnpm")) {
    const format = (await readText(listing, "pnpm-lock.yaml"))?.match(/lockfileVersion: '?(\d)/)?.[1];
    steps.push(`provide_npm_tool pnpm pnpm@${{ "5": 7, "6": 8 }[format ?? ""] ?? 10}`);
  }
  if (pinnedTool === "yarn") {
    steps.push(`provide_npm_tool yarn ${pin?.startsWith("1.") ? "yarn" : "@yarnpkg/cli-dist"}@${pin} pinned`);
  } else if (names("yarn")) steps.push("provide_npm_tool yarn yarn@1");
  if (names("mvnw?|gradlew?")) steps.push("provide_java_settings");
  return steps;
}
