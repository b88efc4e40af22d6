import type { RegistryRules } from "../ecosystem";
import { urlsIn } from "../read-config";

export const nodeRegistries: RegistryRules = {
  hosts: ["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org"],
  gatewayEnv: ({ proxy, certificate }) => ({
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    NODE_EXTRA_CA_CERTS: certificate,
  }),
  configure({ env, execPath, read }, registries) {
    const npmrc = read(execPath.replace(/[^/]+$/, "../etc/npmrc"), "~/.npmrc");
    const lines = [...npmrc.matchAll(/^\s*((?:@[\w.-]+:)?registry)\s*=(.*)/gm)];
    const settings = new Map(lines.map(([, key, url]) => [key, url]));
    const override = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY;
    if (override) settings.set("registry", override);
    for (const { kind, scope, url } of registries) {
      if (kind === "npm") settings.set(scope ? `${scope.replace(/^@?/, "@")}:registry` : "registry", url);
    }
    const text = [...settings].flatMap(([key, value]) => urlsIn(value).map((url) => `${key}=${url}\n`)).join("");
    return { env: {}, files: { ".npmrc": text } };
  },
  whyWithhold: null,
};
