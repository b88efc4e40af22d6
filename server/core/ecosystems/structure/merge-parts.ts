import {
  dependencyParts,
  listText,
  type ManifestFormat,
  type ManifestPart,
  type PartList,
  valuesIn,
} from "./manifest-part";

export interface ThreeSides<T> {
  base: T | undefined;
  standing: T;
  incoming: T;
}

type Keyed = Map<string, ManifestPart>;

/** The side that changed. Where both did, the standing one. */
export function changedSide<T>({ base, standing, incoming }: ThreeSides<T>): T {
  return standing === base ? incoming : standing;
}

function bothChanged<T>({ base, standing, incoming }: ThreeSides<T>): boolean {
  return standing !== base && incoming !== base && standing !== incoming;
}

export function mapSides<T, U>({ base, standing, incoming }: ThreeSides<T>, read: (side: T) => U): ThreeSides<U> {
  return { base: base === undefined ? undefined : read(base), standing: read(standing), incoming: read(incoming) };
}

/** What a part says, comments included and layout left out. */
function contentOf(part: ManifestPart | undefined): string {
  if (!part) return "";
  const inner = part.list?.parts.map((each) => each.key + contentOf(each)).join();
  return `(${JSON.stringify([part.value.trim(), part.note.trim()])}${inner ?? ""})`;
}

/** A key that is used again gets its count. */
function byKey(parts: ManifestPart[] = []): Keyed {
  const counts = new Map<string, number>();
  return new Map(
    parts.map((part) => {
      counts.set(part.key, (counts.get(part.key) ?? 0) + 1);
      return [`${part.key}\0${counts.get(part.key)}`, part];
    }),
  );
}

/** The packages that the two sides put in different places, at different versions. */
function packagesInDispute(sides: ThreeSides<PartList>): Set<string> {
  const { base, standing, incoming } = mapSides(sides, ({ parts }) =>
    dependencyParts(parts).map(({ key, dependency }) => ({ ...dependency, place: `${dependency.section} ${key}` })),
  );
  const onlyIn = (side: typeof standing, other: typeof standing): typeof standing => {
    const known = new Set([...(base ?? []), ...other].map(({ place, version }) => `${place} ${version}`));
    return side.filter(({ place, version }) => version && !known.has(`${place} ${version}`));
  };
  const theirs = onlyIn(incoming, standing);
  const disputed = onlyIn(standing, incoming).filter((ours) =>
    theirs.some(({ name, place, version }) => name === ours.name && place !== ours.place && version !== ours.version),
  );
  return new Set(disputed.map(({ name }) => name));
}

/**
 * The keys of what one side alone may have written in place of a line that both took away. A line such as
 * `git+https://…@v1` is its own key, so two changes to it would otherwise both be kept.
 */
function rivalKeys({ base, standing, incoming }: ThreeSides<Keyed>): Set<string> {
  const isLine = ({ dependency, list, isComment, isBracket }: ManifestPart): boolean =>
    dependency !== undefined || !(list || isComment || isBracket);
  const onlyIn = (side: Keyed | undefined, ...others: (Keyed | undefined)[]): [string, ManifestPart][] =>
    [...(side ?? [])].filter(([key, part]) => isLine(part) && !others.some((other) => other?.has(key)));
  const gone = onlyIn(base, standing, incoming).map(([, { dependency }]) => dependency?.name);
  if (gone.length === 0) return new Set();
  const added = [...onlyIn(standing, base, incoming), ...onlyIn(incoming, base, standing)];
  return new Set(
    added.filter(([, { dependency }]) => !dependency || gone.includes(dependency.name)).map(([key]) => key),
  );
}

/** The keys of both sides, in the order of the side that moved any. Dependencies added at one place go by name. */
function mergeOrder({ base, standing, incoming }: ThreeSides<Keyed>): string[] {
  const keptOrder = (side?: Keyed): string =>
    [...(side?.keys() ?? [])].filter((key) => base?.has(key) && standing.has(key) && incoming.has(key)).join();
  const incomingMoved = keptOrder(standing) === keptOrder(base) && keptOrder(incoming) !== keptOrder(base);
  const [first, second] = incomingMoved ? [incoming, standing] : [standing, incoming];
  const order = [...first.keys()];
  const isOwnComment = (key = ""): boolean => first.get(key)?.isComment === true && !second.has(key);
  let at = 0;
  let followsComment = false;
  for (const [key, part] of second) {
    if (first.has(key)) at = order[at] === key ? at : order.indexOf(key);
    else {
      // An entry stays directly under its comment.
      for (let next = order[at]; next && !second.has(next) && !followsComment; next = order[++at]) {
        const mayPrecede = part.dependency && first.get(next)?.dependency && !isOwnComment(order[at - 1]);
        if (mayPrecede && key.localeCompare(next, "en") < 0) break;
      }
      order.splice(at, 0, key);
    }
    followsComment = part.isComment === true && !first.has(key);
    at += 1;
  }
  return order;
}

/** Gives each member of a list with commas the space that its new place calls for. */
function respace(parts: ManifestPart[], { standing, incoming }: ThreeSides<PartList>): ManifestPart[] {
  const sides = [standing, incoming].map((list) => list.parts.map(({ space }) => space));
  const indent = parts.map(({ space }) => /\r?\n[ \t]*$/.exec(space)?.[0]).find(Boolean);
  if (indent) {
    const hasMixedLines = sides.some((spaces) => new Set(spaces.map((space) => space.includes("\n"))).size > 1);
    return parts.map((part) => (hasMixedLines || part.space.includes("\n") ? part : { ...part, space: indent }));
  }
  const [first = "", later = " "] = sides.find((spaces) => spaces.length > 1) ?? sides.flat().slice(0, 1);
  return parts.map((part, index) => ({ ...part, space: index === 0 ? first : later }));
}

/** A three-way merge of a manifest's parts. Wherever the sides clash, the preferred one is kept. */
export class PartMerger {
  /** For each clash, whether it lies within something long, such as a text of many lines, that might merge by its lines. */
  readonly clashes: { mayMergeByLines: boolean }[] = [];
  readonly merged: PartList;
  private readonly disputed: Set<string>;

  constructor(
    private readonly format: ManifestFormat,
    sides: ThreeSides<PartList>,
    private readonly preferred: "standing" | "incoming",
  ) {
    this.disputed = packagesInDispute(sides);
    const merged = this.mergeLists(sides);
    this.merged = format.tidy?.(merged) ?? merged;
  }

  private clash(sides: ThreeSides<ManifestPart | undefined>, mayMergeByLines = false): ManifestPart | undefined {
    this.clashes.push({ mayMergeByLines });
    return sides[this.preferred];
  }

  private mergeLists(lists: ThreeSides<PartList>): PartList {
    const keyed = mapSides(lists, ({ parts }) => byKey(parts));
    // Parts that share a key are told apart only by their count, so only one side may change them.
    const repeated = [keyed.base, keyed.standing, keyed.incoming].flatMap((side) =>
      [...(side ?? [])].filter(([key, part]) => key.endsWith("\u00002") && !part.isComment).map(([, part]) => part.key),
    );
    const unsure = [...new Set(repeated)].filter((key) =>
      bothChanged(
        mapSides(lists, ({ parts }) =>
          parts
            .filter((part) => part.key === key)
            .map(contentOf)
            .join(),
        ),
      ),
    );
    const rivals = rivalKeys(keyed);
    const parts = mergeOrder(keyed).flatMap((key) => {
      const sides = mapSides(keyed, (side) => side.get(key));
      if (rivals.has(key)) return this.clash(sides, true) ?? [];
      const isUnsure = unsure.includes(key.slice(0, key.lastIndexOf("\0")));
      return (
        (isUnsure ? this.clash(sides, !(sides.standing ?? sides.incoming)?.dependency) : this.mergeParts(sides)) ?? []
      );
    });
    const commas = changedSide(mapSides(lists, (list) => list.commas));
    // An emptied list closes on the line that opened it, which suits no list that has members.
    const filled = [lists.standing, lists.incoming].filter((list) => list.parts.length > 0);
    const [only] = filled.length === 1 && parts.length > 0 ? filled : [];
    const close = only?.close ?? changedSide(mapSides(lists, (list) => list.close));
    if (parts.length === 0 && filled.length === 2 && commas !== "none")
      return { parts, commas: "between", close: close.trim() };
    return { commas: only?.commas ?? commas, close, parts: commas === "none" ? parts : respace(parts, lists) };
  }

  private mergeParts(sides: ThreeSides<ManifestPart | undefined>): ManifestPart | undefined {
    const { base, standing, incoming } = sides;
    const either = (standing ?? incoming) as ManifestPart;
    const contents = { base: contentOf(base), standing: contentOf(standing), incoming: contentOf(incoming) };
    const isWhole = either.dependency || !standing || !incoming;
    const isDisputed =
      isWhole && dependencyParts([either]).some(({ dependency }) => this.disputed.has(dependency.name));
    if (isDisputed && contents.standing !== contents.incoming) return this.clash(sides);
    if (standing && incoming) return this.mergeFields({ base, standing, incoming }, bothChanged(contents));
    if (!bothChanged(contents)) return base ? undefined : either;

    // A package manager removes a section with its last dependency, while the other side may have added one to it.
    if (!either.list || either.dependency || !base?.list) return this.clash(sides);
    const emptied = { ...either.list, parts: [] };
    const list = this.mergeLists({
      base: base.list,
      standing: standing?.list ?? emptied,
      incoming: incoming?.list ?? emptied,
    });
    if (list.parts.some((part) => valuesIn([part], (each) => each.dependency !== undefined).length > 0))
      return this.clash(sides);
    return list.parts.length > 0 ? { ...either, list } : undefined;
  }

  private mergeFields(sides: ThreeSides<ManifestPart>, haveBothChanged: boolean): ManifestPart | undefined {
    const { base, standing, incoming } = sides;
    const settled = haveBothChanged && this.format.settle?.(standing, incoming);
    if (settled) return settled;
    const field = (name: "space" | "label" | "value" | "note"): ThreeSides<string> => ({
      ...mapSides(sides, (part) => part[name]),
      base: base?.[name] ?? "",
    });
    const merged = {
      ...standing,
      space: changedSide(field("space")),
      label: changedSide(field("label")),
      value: changedSide(field("value")),
      note: changedSide(field("note")),
    };
    const isAtOdds = [field("value"), field("note")].some((each) => bothChanged(mapSides(each, (text) => text.trim())));
    if (isAtOdds) return this.clash(sides, !standing.dependency && base?.value.includes("\n"));
    if (standing.list && incoming.list) {
      const lists = { base: base?.list, standing: standing.list, incoming: incoming.list };
      const isMixed = lists.standing.isPlain || lists.incoming.isPlain || lists.base?.isPlain;
      if (haveBothChanged && isMixed && replacesMember(lists)) return this.clash(sides, base !== undefined);
      return { ...merged, list: this.mergeLists(lists) };
    }
    if (!standing.list && !incoming.list) return merged;
    // One side has turned a value into a table, or back.
    if (haveBothChanged) return this.clash(sides);
    return contentOf(base) === contentOf(standing) ? incoming : standing;
  }
}

/** Whether a side has taken a plain value out of a list that the other has changed too, or both have made the list. */
function replacesMember(lists: ThreeSides<PartList>): boolean {
  if (!lists.base)
    return (
      !lists.standing.parts.some((part) => part.dependency) && listText(lists.standing) !== listText(lists.incoming)
    );
  const plain = lists.base.parts.filter((part) => !part.dependency && !part.isComment);
  return [lists.standing, lists.incoming].some(({ parts }) => {
    const keys = new Set(parts.map(({ key }) => key));
    return plain.some(({ key }) => !keys.has(key));
  });
}
