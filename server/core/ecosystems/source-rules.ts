import type { EditedFile } from "@/server/core/changes/edited-file";
import type { Found, SyntaxQuery } from "@/server/core/syntax/query";

/** What is known of a language's source files. */
export interface SourceRules {
  files: RegExp;
  /** A grammar that ast-grep has built in, or the package that holds one. */
  grammar: string;
  /** The files that need another built-in grammar. */
  dialect?: { files: RegExp; grammar: string };
  /** Finds each test or function, and captures its title. */
  tests: SyntaxQuery;
  /** Finds what can make a test fail: a call or an assertion, unless it is always true. */
  checks: SyntaxQuery;
  /** Whether a runner can be pointed at a file that lies among tests but is not named as one. */
  holdsTests(path: string, text: string): boolean;
  /** Whether a file of tests also offers code to other files. */
  exportsCode(text: string): boolean;
  /** The signs that a line of this text replaces an assertion or looks for a test runner. */
  riggingSigns(text: string): RegExp[];
  /** Null unless tests can stand in the file of the code that they test. */
  inlineTests: { language: string; module: SyntaxQuery; areChanged(file: EditedFile): boolean } | null;
  /** Null where no import graph is made. */
  imports: ImportRules | null;
  /** The command with which a load gate loads a file, or null if it cannot. */
  loadCommand(file: { path: string; text: string; manifest: string | null }): string | null;
}

interface ImportRules {
  files: RegExp;
  /** The files whose texts `resolver` needs. It is given those of other languages too. */
  settingsFiles?: RegExp;
  /** Matches all that might be an import. A file is parsed only up to the last match, which is mostly near its top. */
  candidates: RegExp;
  query: SyntaxQuery;
  nameOf(found: Found): string;
  resolver(files: Set<string>, settings: Map<string, string>): (importer: string, name: string) => string | undefined;
}
