import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Registry } from "@/workers/sandbox/workspace/workspace";

interface RegistrySettings {
  /** Every registry named, for the gateway to allow. */
  urls: string[];
  env: Record<string, string>;
  /** By path in the sandbox's home folder. */
  files: Record<string, string>;
}

/** Points package managers at the registries that the host's use, and at the project's. No credential is copied. */
export function registrySettings(registries: Registry[]): RegistrySettings {
  const { env } = process;
  const urls: string[] = [];
  const keep = (text: string | undefined): string[] =>
    (text?.match(/https?:\/\/[^\s,|"']+/g) ?? [])
      .filter((url) => URL.canParse(url))
      .map((found) => {
        const url = Object.assign(new URL(found), { username: "", password: "" }).href;
        urls.push(url);
        return url;
      });

  const npmrc = read(join(dirname(process.execPath), "../etc/npmrc"), "~/.npmrc");
  const npm = new Map([...npmrc.matchAll(/^\s*((?:@[\w.-]+:)?registry)\s*=(.*)/gm)].map(([, key, url]) => [key, url]));
  const npmOverride = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY;
  if (npmOverride) npm.set("registry", npmOverride);
  for (const { kind, scope, url } of registries) {
    if (kind === "npm") npm.set(scope ? `${scope.replace(/^@?/, "@")}:registry` : "registry", url);
  }
  const npmLines = [...npm].flatMap(([key, value]) => keep(value).map((url) => `${key}=${url}\n`));

  const pipConf = read("/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf", env.PIP_CONFIG_FILE);
  const [index] = keep(
    env.PIP_INDEX_URL ?? env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? settingOf("index-url", pipConf),
  );
  const extra = [
    ...registries.flatMap(({ kind, url }) => (kind === "pypi" ? keep(url) : [])),
    ...keep(env.PIP_EXTRA_INDEX_URL ?? settingOf("extra-index-url", pipConf)),
  ];
  const plainHosts = [index, ...extra].flatMap((url) => (url?.startsWith("http:") ? new URL(url).host : []));

  const go = keep(env.GOPROXY ?? settingOf("GOPROXY", read("~/.config/go/env")));
  const cargoConfig = read(join(env.CARGO_HOME ?? "~/.cargo", "config.toml"));
  const mirror = settingOf("replace-with", cargoConfig)?.replace(/["'\s]/g, "");
  const [cargo] = keep(mirror && cargoConfig.split(`[source.${mirror}]`)[1]?.match(/sparse\+(\S+)/)?.[1]);

  const variables = {
    ...{ PIP_INDEX_URL: index, PIP_EXTRA_INDEX_URL: extra.join(" "), PIP_TRUSTED_HOST: plainHosts.join(" ") },
    ...{ UV_DEFAULT_INDEX: index, UV_INDEX: extra.join(" "), GOPROXY: go.join(",") },
  };
  return {
    urls,
    env: Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => !!entry[1])),
    files: {
      ".npmrc": npmLines.join(""),
      ...(cargo && {
        ".cargo/config.toml": `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+${cargo}"\n`,
      }),
    },
  };
}

function read(...paths: (string | undefined)[]): string {
  const files = paths.flatMap((path) => path?.replace(/^~/, homedir()) ?? []).filter((path) => existsSync(path));
  return files.map((path) => readFileSync(path, "utf8")).join("\n");
}

/** The last setting of `key`, with its indented further lines. */
function settingOf(key: string, text: string): string | undefined {
  return [...text.matchAll(new RegExp(`^${key}\\s*=(.*(?:\\r?\\n[ \\t]+.*)*)`, "gm"))].at(-1)?.[1];
}
