/** A word of a shell command, and where it stands: in a package script, or (null) in the gate's own command. */
export interface Word {
  raw: string;
  value: string;
  script: string | null;
  start: number;
}

export interface SimpleCommand {
  words: Word[];
  /** The `|` and the command after it, if its output is piped. */
  pipe: Word[];
  redirected: boolean;
  /** What stands between it and the next command, such as `&&`. */
  operators: string[];
}

/** Text to put in a word's place. */
export interface Edit {
  word: Word;
  text: string;
}

export interface Trace {
  commands: SimpleCommand[];
  /** The package scripts that would run, and the hooks that would if they existed. */
  scripts: string[];
}

const SUBSTITUTION = String.raw`\$\((?:[^()]|\([^()]*\))*\)`;
const QUOTED = String.raw`${SUBSTITUTION}|\x60[^\x60]*\x60|"(?:${SUBSTITUTION}|\$(?!\()|[^"\\$]|\\[^])*"|'[^']*'|\\.`;
const PIECE = String.raw`(?:${QUOTED}|[^\s"'&|;()<>\\])`;
const TOKEN = new RegExp(String.raw`\\\n|#[^\n]*|(?:\d|&)?[<>]+&?[ \t]*${PIECE}*|&&|\|\||[;&|()\n]|${PIECE}+`, "g");
export const OTHER_PACKAGES = /^(-r|-w|-C|-F|workspaces?$|--(recursive|ws|workspaces?|filter|prefix|dir|cwd)\b)/;

/** A shell text without its comments, and with `_` for each piece that is quoted. */
export function withoutQuoted(text: string): string {
  return text.replace(TOKEN, (token) => (token.startsWith("#") ? "" : token.replace(new RegExp(QUOTED, "g"), "_")));
}

export function splitCommands(text: string, script: string | null): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], pipe: [], redirected: false, operators: [] }];
  let pipe: Word[] = [];
  for (const { 0: raw, index: start } of text.matchAll(TOKEN)) {
    const command = commands.at(-1) as SimpleCommand;
    const value = raw.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/g, "$1$2$3");
    const word = { raw, value, script, start };
    if (/^(#|\\\n$)/.test(raw)) continue;
    if (/^(\d|&)?[<>]/.test(raw)) command.redirected ||= /^[1&]?>/.test(raw);
    else if (/^[;&|()\n]/.test(raw)) {
      pipe = raw === "|" ? command.pipe : [];
      pipe.push(word);
      commands.findLast(({ words }) => words.length > 0)?.operators.push(raw);
      commands.push({ words: [], pipe: [], redirected: false, operators: [] });
    } else {
      command.words.push(word);
      pipe.push(word);
    }
  }
  return commands.filter((command) => command.words.length > 0);
}

/** The commands that `command` comes down to, with calls of package scripts followed. */
export function traceCommand(command: string, scripts: Record<string, string>): Trace {
  const seen: string[] = [];
  const follow = (name: string): SimpleCommand[] => {
    if (seen.includes(name)) return [];
    seen.push(name);
    return Object.hasOwn(scripts, name) ? expand(scripts[name] as string, name) : [];
  };
  const expand = (text: string, script: string | null): SimpleCommand[] =>
    splitCommands(text, script).flatMap((simple) => {
      const call = scriptCall(simple.words, scripts);
      if (!call) return [simple];
      return call.names.flatMap((name) => {
        const before = call.hooks ? follow(`pre${name}`) : [];
        const body = follow(name);
        const last = body.at(-1);
        last?.words.push(...call.passed);
        if (last && last.pipe.length === 0) last.pipe = simple.pipe;
        for (const inner of body) inner.redirected ||= simple.redirected;
        return [...before, ...body, ...(call.hooks ? follow(`post${name}`) : [])];
      });
    });
  return { commands: expand(command, null), scripts: seen };
}

export function scriptCall(
  words: Word[],
  scripts: Record<string, string>,
): { names: string[]; passed: Word[]; hooks: boolean } | null {
  const at = words.findIndex(({ value }) => /^(npm|pnpm|yarn|run-s|run-p|npm-run-all)(@\S+)?$/.test(value));
  if (at < 0) return null;
  const tool = words[at]?.value as string;
  const rest = words.slice(at + 1);
  const dashes = rest.findIndex(({ value }) => value === "--");
  const own = dashes < 0 ? rest : rest.slice(0, dashes);
  if (own.some(({ value }) => OTHER_PACKAGES.test(value))) return null;
  const plain = own.filter(({ value }) => !value.startsWith("-"));
  if (tool.includes("run-")) return { names: plain.map(({ value }) => value), passed: [], hooks: true };
  const word = /^run(-script)?$/.test(plain[0]?.value ?? "") ? plain[1] : plain[0];
  const name = tool === "npm" && word?.value === "t" ? "test" : word?.value;
  if (!word || !name || (!Object.hasOwn(scripts, name) && name !== "test")) return null;
  const after = rest.slice(rest.indexOf(word) + 1);
  const passed = dashes >= 0 ? rest.slice(dashes + 1) : tool === "npm" ? [] : after;
  return { names: [name], passed, hooks: !own.some(({ value }) => value === "--ignore-scripts") };
}

/** Applies the edits to words of `script`. Of two at one place, the later ends up in front. */
export function applyEdits(text: string, edits: Edit[], script: string | null): string {
  return edits
    .filter(({ word }) => word.script === script)
    .sort((left, right) => right.word.start - left.word.start)
    .reduce((edited, { word, text: replacement }) => {
      const before = edited.slice(0, word.start);
      return (
        (replacement ? before + replacement : before.replace(/ $/, "")) + edited.slice(word.start + word.raw.length)
      );
    }, text);
}
