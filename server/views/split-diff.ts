import { isLockfile } from "@/server/core/ecosystems/manifests";

export interface FileDiff {
  path: string;
  isLockfile: boolean;
  /** Where it was, if it has moved. */
  from: string | null;
  status: "added" | "deleted" | "modified" | "renamed";
  /** What the hunks do not show: that it is binary, or has a new mode. */
  note: string | null;
  added: number;
  removed: number;
  /** Its hunks; null where they are left to be asked for. */
  patch: string | null;
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Git writes an unusual path as a C string. */
function unquote(path: string): string {
  if (!path.startsWith('"')) return path;
  const bytes = Buffer.from(path.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

function fileOf(section: string): FileDiff {
  const hunksAt = section.indexOf("\n@@ ");
  const [names = "", ...header] = (hunksAt < 0 ? section : section.slice(0, hunksAt)).split("\n");
  const patch = hunksAt < 0 ? "" : section.slice(hunksAt + 1);
  const field = (name: string): string | undefined =>
    header.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
  const [from, to, mode] = [field("rename from"), field("rename to"), field("new mode")];
  const count = (sign: string): number => patch.split(`\n${sign}`).length - 1;
  // Unless it has moved, the line holds the same path twice, and so splits in the middle.
  const path = to ? unquote(to) : unquote(names.slice((names.length + 1) / 2)).slice("b/".length);
  return {
    path,
    isLockfile: isLockfile(path),
    from: from ? unquote(from) : null,
    status: from ? "renamed" : field("new file") ? "added" : field("deleted file") ? "deleted" : "modified",
    note: field("Binary files") ? "Binary file" : mode ? `Mode ${field("old mode")} to ${mode}` : null,
    added: count("+"),
    removed: count("-"),
    patch,
  };
}

/** Git's diff, file by file. */
export function splitDiff(text: string): FileDiff[] {
  const files = new Map<string, FileDiff>();
  for (const file of `\n${text.replace(/\n$/, "")}`.split("\ndiff --git ").slice(1).map(fileOf)) {
    // Git shows a file that became a link or a submodule, or the reverse, as deleted and then added.
    const was = files.get(file.path);
    const patch = [was?.patch, file.patch].filter(Boolean).join("\n");
    files.set(
      file.path,
      was ? { ...file, status: "modified", note: "Changed type", removed: was.removed, patch } : file,
    );
  }
  return [...files.values()];
}
