/** The YAML between two lines of `---` at the top of a Markdown file, if there is any, and the text below it. */
export function splitFrontMatter(markdown: string): { frontMatter: string | null; body: string } {
  const [block, frontMatter = ""] = /^---[ \t]*(\n[\s\S]*?)??\n---[ \t]*(?:\n|$)/.exec(markdown) ?? [];
  return block ? { frontMatter, body: markdown.slice(block.length) } : { frontMatter: null, body: markdown };
}
