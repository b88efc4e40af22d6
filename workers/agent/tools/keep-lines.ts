const splitLines = (text: string): string[] => text.split(/(?<=\n)/);
const withoutCr = (line: string): string => line.replace(/\r\n$/, "\n");

/**
 * `wanted`, which a model made from `shown`, its own copy of `real`. Each line that it left alone has its real
 * bytes, and each other line ends as the one that it replaces or follows. `ending` is for where there is none.
 */
export function keepLines(options: { real: string; shown: string; wanted: string; ending: string }): string {
  const [real, wanted] = [splitLines(options.real), splitLines(options.wanted)];
  const shown = splitLines(options.shown).map(withoutCr);
  const same = (from: number): boolean => shown.at(from) === withoutCr(wanted.at(from) ?? "");
  const most = Math.min(shown.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < most && same(head)) head++;
  while (head + tail < most && same(-1 - tail)) tail++;

  const places = new Map<string, number[]>();
  for (let index = shown.length - tail - 1; index >= head; index--) {
    const line = shown[index] as string;
    if (places.has(line)) places.get(line)?.push(index);
    else places.set(line, [index]);
  }
  const endingOf = (line: string | undefined): string | undefined => /\r?\n$/.exec(line ?? "")?.[0];
  /** Which line of `shown` this one is, if the model left it alone. */
  const placeOf = (line: string, index: number): number | undefined => {
    if (index < head) return index;
    return index < wanted.length - tail ? places.get(withoutCr(line))?.pop() : index - wanted.length + shown.length;
  };
  let next = head;
  let { ending } = options;
  const lines = wanted.map((line, index) => {
    const place = placeOf(line, index);
    // A line that takes the place of one that is gone ends as that one did.
    const replaces = place === undefined && next < shown.length - tail;
    const at = place ?? (replaces ? next : undefined);
    if (at !== undefined) {
      ending = endingOf(real[at]) ?? ending;
      next = at + 1;
    }
    return place === undefined ? line.replace(/(?<!\r)\n$/, ending) : (real[place] ?? line);
  });
  return lines.join("");
}
