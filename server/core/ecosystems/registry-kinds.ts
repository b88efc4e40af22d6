/**
 * The kinds of private registry that an admin can add. An ecosystem serves its kind in `registries.configure`. They stand
 * apart from the table of ecosystems because a page and the command's start read them, and must not load it.
 */
export const REGISTRY_KINDS = {
  npm: { title: "npm", hasScopes: true },
  pypi: { title: "PyPI", hasScopes: false },
};
export const REGISTRY_KIND_NAMES = Object.keys(REGISTRY_KINDS) as (keyof typeof REGISTRY_KINDS)[];
