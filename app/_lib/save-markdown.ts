export function saveMarkdown({ fileName, markdown }: { fileName: string; markdown: string }): void {
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
