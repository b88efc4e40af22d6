import type { RegistryRules } from "../ecosystem";
import { lastSetting, urlsIn } from "../read-config";

/** An index's page for one package. */
const PACKAGE_PAGE = /\/\+?simple\/([\w.-]+)\/?$/;

export const pythonRegistries: RegistryRules = {
  hosts: ["pypi.org", "pypi.python.org", "files.pythonhosted.org"],
  gatewayEnv: ({ certificate }) => ({ PIP_CERT: certificate, REQUESTS_CA_BUNDLE: certificate }),
  configure({ env, read }, registries) {
    const config = read("/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf", env.PIP_CONFIG_FILE);
    const [index = ""] = urlsIn(
      env.PIP_INDEX_URL ?? env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? lastSetting("index-url", config),
    );
    const extra = [
      ...registries.flatMap(({ kind, url }) => (kind === "pypi" ? urlsIn(url) : [])),
      ...urlsIn(env.PIP_EXTRA_INDEX_URL ?? lastSetting("extra-index-url", config)),
    ];
    const plainHosts = [index, ...extra].flatMap((url) => (url.startsWith("http:") ? new URL(url).host : []));
    const variables = {
      PIP_INDEX_URL: index,
      PIP_EXTRA_INDEX_URL: extra.join(" "),
      PIP_TRUSTED_HOST: plainHosts.join(" "),
      PDM_PYPI_URL: index,
      PIPENV_PYPI_MIRROR: index,
      UV_DEFAULT_INDEX: index,
      UV_INDEX: extra.join(" "),
    };
    return { env: variables, files: {} };
  },
  // pip takes the highest version from any index, so a stranger's package could replace a private one of the same name.
  // Another index's page is therefore withheld if a private index has that package, or cannot say whether it has.
  async whyWithhold(target, registries, read) {
    const indexes = registries.flatMap(({ kind, url }) => (kind === "pypi" ? new URL(url.replace(/\/?$/, "/")) : []));
    const name = PACKAGE_PAGE.exec(target.pathname)?.[1]
      ?.toLowerCase()
      .replace(/[-_.]+/g, "-");
    if (!name || indexes.some(({ href }) => target.href.startsWith(href))) return null;
    for (const index of indexes) {
      const { status, text } = await read(new URL(`${name}/`, index));
      if (status === 200 && /<a\s/i.test(text)) return { status: 404, reason: `${name} comes from ${index.host}` };
      // For a package that they lack, some indexes redirect to PyPI and some answer 403.
      if (status === 401) return { status: 403, reason: `${index.host} refused the project's password` };
      if (status === 429 || status >= 500) return { status: 502, reason: `${index.host} is not answering` };
    }
    return null;
  },
};
