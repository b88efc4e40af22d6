import { MAX_TASKS } from "./task";

/** The names that a list such as `py{311,312}-django{42,52}, lint` stands for. */
export function expandNames(list: string): string[] {
  const patterns = list.slice(0, 20_000).match(/(?:\{[^{}]*\}|[^\s,{}])+/g) ?? [];
  const names = patterns.slice(0, MAX_TASKS).flatMap((pattern) =>
    pattern.split(/\{([^{}]*)\}/).reduce(
      (starts, part, at) => {
        const choices = at % 2 === 0 ? [part] : part.split(",", MAX_TASKS).flatMap((each) => expandRange(each.trim()));
        return starts.flatMap((start) => choices.map((choice) => start + choice)).slice(0, MAX_TASKS);
      },
      [""],
    ),
  );
  return [...new Set(names)].slice(0, MAX_TASKS);
}

function expandRange(text: string): string[] {
  const [, from, to] = /^(\d+)-(\d+)$/.exec(text) ?? [];
  const length = Number(to) - Number(from) + 1;
  return length > 0 && length <= 20 ? Array.from({ length }, (_, at) => String(Number(from) + at)) : [text];
}

/** Whether a condition such as `py311-!slow,lint` holds in an environment. */
export function holdsIn(environment: string, condition: string): boolean {
  const factors = [...environment.split("-"), "linux"];
  return expandNames(condition).some((choice) =>
    choice.split("-").every((factor) => factors.includes(factor.replace(/^!/, "")) !== factor.startsWith("!")),
  );
}

export const PYTHON_FACTOR = /^(c?py(thon)?[\d.]*|\d\.\d+)t?$/;
const UNUSUAL_FACTOR = /pypy|graal|main$|master$|dev$|nightly|latest|^pre$|^min|oldest|lowest|^py2|^win|\dt$/;

/** The environments in which the whole suite most likely runs come first, the newest before the older. */
export function byLikelihood(names: string[]): string[] {
  const isUsual = (name: string): boolean => {
    const factors = name.split("-");
    return factors.some((each) => PYTHON_FACTOR.test(each)) && !factors.some((each) => UNUSUAL_FACTOR.test(each));
  };
  const usual = names.filter(isUsual).sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return [...new Set([...usual, ...names])];
}
