export function saveMarkdown({ fileName, markdown }: { fileName: string; markdown: string }): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
