/** What the parser found in a file. All but `path` and `text` is empty where it knows no grammar for the file. */
export interface Outline {
  path: string;
  text: string;
  /** A hollow test calls and asserts nothing, or only what is always true. */
  tests: { title: string; text: string; isHollow: boolean }[];
  /** The module of tests that stands beside the file's code. */
  inlineTests?: string;
  /** The parser gave up on the file. */
  isUnread?: boolean;
}

/** The files that a change edits, as they were and as they are. */
export interface EditedOutlines {
  before: Outline[];
  after: Outline[];
}
