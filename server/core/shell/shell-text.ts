/** The files of the commit that a gate runs on. */
export interface CommitFiles {
  /** Undefined where a file is missing, or is not text that can be written back as it was. */
  read(path: string): Promise<string | undefined>;
  list(): Promise<string[]>;
}

/** Shell that a gate runs: its own command, a package script, a script file or a line of a Makefile's recipe. */
export interface ShellText {
  text: string;
  /** Where it runs, from the repository's root; null where that cannot be told. */
  folder: string | null;
  /** What it is called by: the name of the gate, script, file or target. */
  name: string;
  source:
    | { kind: "gate" }
    | { kind: "script" | "file"; path: string }
    | { kind: "recipe"; path: string; start: number; makefile: string; isIgnored: boolean };
}
