import { neutralise } from "../forge/neutralise";
import { shorten } from "../text/format";

const MAX_LENGTH = 600;
const CODE_SPAN = /(?<!`)(`[^`]+`)(?!`)/;
/** A table would read these before it reads the span, so such a span is written as plain text. */
const BREAKS_SPAN = /[|\\]/;
const MARKUP = /[\\`*_[\]<>|~&$]|^[#+=:-]|(?<=^\d+)[.)]/g;
/** Where a renderer would find an address and make it a link. */
const ADDRESS = /(?<=:)(?=\/\/)|(?<=www)(?=\.)|(?<=@)(?=[\w.-])/gi;

/** One line as Markdown that renders as that line, but for its code spans and addresses. */
export function escapeMarkup(line: string, prepare = (prose: string): string => prose): string {
  return line
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 && !BREAKS_SPAN.test(part) ? part : prepare(part).replace(MARKUP, "\\$&")))
    .join("");
}

/** Text from a model or a person as one line of Markdown that renders as that text: no link, image, HTML or mention. */
export function markdownText(text: string, maxLength = MAX_LENGTH): string {
  const oneLine = text.trim().replace(/\s+/g, (gap) => (/^ +$/.test(gap) ? gap : " "));
  // A run of spaces may be the point of an example, and a renderer would show it as one.
  const prepare = (prose: string): string =>
    neutralise(prose)
      .replace(ADDRESS, "\u2060")
      .replace(/ (?= )/g, "\u00a0");
  return escapeMarkup(shorten(oneLine, maxLength), prepare);
}

export function markdownCode(text: string): string {
  return markdownText(/[`|\\]/.test(text) ? text : `\`${text}\``);
}
