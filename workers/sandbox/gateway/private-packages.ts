import type { Registry } from "@/workers/sandbox/workspace/workspace";

export interface IndexPage {
  status: number;
  text: string;
}

/** A Python index's page for one package. */
const PACKAGE_PAGE = /\/\+?simple\/([\w.-]+)\/?$/;

/**
 * pip takes the highest version from any index, so a stranger's package could replace a private one of the same name.
 * Another index's page is therefore withheld if a private index has that package, or cannot say whether it has.
 */
export async function whyWithhold(
  target: URL,
  registries: Registry[],
  read: (url: URL) => Promise<IndexPage>,
): Promise<{ status: number; reason: string } | null> {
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
}
