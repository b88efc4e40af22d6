import { type Document, isMap, isScalar, isSeq, parseDocument, visit, type YAMLMap } from "yaml";
import { isSame } from "@/server/core/edit/plain-values";
import { normaliseSettingsText } from "./parse-settings";
import type { Gate } from "./repo-settings";
import type { SettingsChange } from "./settings-change";

/** Changes a mapping key by key, so that its comments stay. */
function updateMap(document: Document, map: YAMLMap, wanted: Record<string, unknown>): void {
  // Keys that are merged in from elsewhere could not be deleted.
  map.items = map.items.filter(({ key }) => String(key) !== "<<" && !(isScalar(key) && typeof key.value === "symbol"));
  const now = map.toJS(document) as Record<string, unknown>;
  for (const key of Object.keys(now)) if (wanted[key] === undefined) map.delete(key);
  for (const [key, value] of Object.entries(wanted))
    if (value !== undefined && !isSame(now[key], value)) map.set(key, value);
}

function updateMapAt(document: Document, key: string, wanted: Record<string, unknown>): void {
  const map = document.get(key);
  if (isMap(map)) updateMap(document, map, wanted);
  else document.set(key, document.createNode(wanted));
}

/** The items that stay keep their comments. */
function updateList(document: Document, key: string, wanted: unknown[]): void {
  const list = document.get(key);
  if (!isSeq(list)) {
    document.set(key, document.createNode(wanted));
    return;
  }
  const now = list.toJS(document) as unknown[];
  const { items } = list;
  list.items = wanted.map((item) => items[now.findIndex((each) => isSame(each, item))] ?? document.createNode(item));
}

function updateGates(document: Document, gates: Gate[], withoutGates: string[]): void {
  const list = document.get("gates");
  if (!isSeq(list)) {
    document.set("gates", document.createNode(gates));
    return;
  }
  const nameOf = (item: unknown): string => (isMap(item) ? String(item.get("name")).trim() : "");
  if (list.items.length === 0) list.flow = false;
  list.items = list.items.filter((item) => !withoutGates.includes(nameOf(item)));
  for (const gate of gates) {
    const old = list.items.find((item) => nameOf(item) === gate.name);
    if (isMap(old)) updateMap(document, old, gate);
    else list.add(document.createNode(gate));
  }
}

/** A value that an alias refers to cannot change alone, so each alias gives way to a copy of its value. */
function writeOutAliases(document: Document): void {
  visit(document, {
    Alias: (_, alias) => document.createNode(alias.resolve(document)?.toJS(document), { aliasDuplicateObjects: false }),
  });
}

/** The text of `millwright.yml` after a change. Its comments, other keys and line endings stay. */
export function writeSettings(text: string, change: SettingsChange): string {
  const { setup, prepare, packages, env, services, gates, withoutGates, preview } = change;
  const document: Document = parseDocument(normaliseSettingsText(text), { merge: true });
  if (!isMap(document.contents)) document.contents = document.createNode({});
  writeOutAliases(document);
  // An empty value is written too, since a key that is left out may be proposed again.
  for (const [key, value] of Object.entries({ setup, prepare })) if (value !== undefined) document.set(key, value);
  if (packages) updateList(document, "packages", packages);
  if (env) updateMapAt(document, "env", env);
  if (services) updateList(document, "services", services);
  if (gates || withoutGates) updateGates(document, gates ?? [], withoutGates ?? []);
  if (preview === null) document.delete("preview");
  else if (preview) updateMapAt(document, "preview", preview);
  const written = document.toString({ lineWidth: 0, flowCollectionPadding: /[[{] /.test(text) });
  return (
    (text.startsWith("\uFEFF") ? "\uFEFF" : "") + (text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written)
  );
}
