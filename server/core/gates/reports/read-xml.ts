import { XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf } from "@/server/core/errors";

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  children: Element[];
  text: string;
}

type Node = Record<string, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  attributeNamePrefix: "",
  parseTagValue: false,
  htmlEntities: true,
});

/** The root element, or what is wrong with the text. */
export function readXml(text: string): Element | string {
  if (/<!DOCTYPE[^>]*\[/.test(text.slice(0, 2_000))) return "it declares entities";
  const valid = XMLValidator.validate(text);
  if (valid !== true) return `line ${valid.err.line}: ${valid.err.msg.slice(0, 200)}`;
  try {
    return toElements(parser.parse(text))[0] ?? "it is empty";
  } catch (error) {
    return messageOf(error);
  }
}

function toElements(nodes: Node[]): Element[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => key !== ":@" && key !== "#text");
    if (!tag) return [];
    const inner = node[tag] as Node[];
    const text = inner.map((child) => child["#text"] ?? "").join("");
    return [{ tag, attributes: (node[":@"] ?? {}) as Record<string, string>, children: toElements(inner), text }];
  });
}

export function descendants(element: Element, tag: string): Element[] {
  return element.children.flatMap((child) => (child.tag === tag ? [child] : descendants(child, tag)));
}
