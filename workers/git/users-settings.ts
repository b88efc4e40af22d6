const KEPT = /^GIT_(SSH|SSL_|PROXY_SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** The environment that brings back the user's own git settings, but never a repository that their shell points at. */
export function usersSettings(): Record<string, string | undefined> {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_") || KEPT.test(name));
  return {
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: undefined,
    ...Object.fromEntries(own),
    LC_ALL: "C",
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
  };
}
