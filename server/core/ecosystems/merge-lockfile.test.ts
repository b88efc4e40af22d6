import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { lockedPackages } from "./manifests";
import { lostChanges, startingPoints } from "./merge-lockfile";

const each = (line) => (versions) =>
  Object.entries(versions)
    .map(([name, version]) => line(name, version))
    .join("");
const json = (wrap, entry) => (versions) =>
  JSON.stringify(wrap(Object.fromEntries(Object.entries(versions).map(([name, version]) => entry(name, version)))));
const toml = each((name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n\n`);
const pnpm = (key) => (versions) =>
  `lockfileVersion: x\npackages:\n${each((name, version) => `  '${key(name, version)}':\n    resolution: {integrity: x}\n`)(versions)}`;
const npm = json(
  (packages) => ({ packages: { "": { version: "9.0.0" }, ...packages } }),
  (name, version) => [`node_modules/outer/node_modules/${name}`, { version }],
);
const plain = (name, version) => [name, { version }];
const go = each((name, version) => `${name} ${version} h1:x=\n`);

const FORMATS = [
  ["web/package-lock.json", npm],
  ["npm-shrinkwrap.json", json((dependencies) => ({ dependencies }), plain)],
  ["Pipfile.lock", json((packages) => ({ _meta: { hash: {} }, default: packages }), plain)],
  ["pnpm-lock.yaml", pnpm((name, version) => `${name}@${version}`)],
  ["pnpm-lock.yaml", pnpm((name, version) => `/${name}@${version}(peer@1.0.0)`)],
  ["pnpm-lock.yaml", pnpm((name, version) => `/${name}/${version}_peer@1.0.0`)],
  ["yarn.lock", each((name, version) => `"${name}@^1", "${name}@*":\n  version "${version}"\n\n`)],
  ["yarn.lock", each((name, version) => `"${name}@npm:^1":\n  version: ${version}\n\n`)],
  ["uv.lock", toml],
  ["poetry.lock", toml],
  ["Cargo.lock", toml],
  ["go.sum", go],
];

test.each(FORMATS)("%s: an undone bump, removal or addition is seen, with either line ending", (path, format) => {
  for (const write of [format, (versions) => format(versions).replaceAll("\n", "\r\n")]) {
    const base = write({ "@scope/bumped": "1.0.0", string_gone: "1.0.0" });
    const standing = write({ "@scope/bumped": "1.0.1" });
    const incoming = write({ "@scope/bumped": "1.0.0", string_gone: "1.0.0", new: "2.0.0" });
    const lost = (result) =>
      lostChanges({ path, base, standing, incoming }, result).map(({ kind, id }) => `${kind} ${id}`);
    expect(lost(write({ "@scope/bumped": "1.0.1", new: "2.0.0" }))).toEqual([]);
    expect(lost(standing)).toEqual(["added new@2.0.0"]);
    expect(lost(incoming)).toEqual([
      "removed @scope/bumped@1.0.0",
      "removed string_gone@1.0.0",
      "added @scope/bumped@1.0.1",
    ]);
  }
});

test("another commit of the same version is a change, and a file that cannot be read proves nothing", () => {
  const at = (commit) => `[[package]]\nname = "a"\nversion = "1.0.0"\nsource = "git+https://example.com/a#${commit}"\n`;
  const sides = { path: "Cargo.lock", base: at("old"), standing: at("new"), incoming: `# A note\n${at("old")}` };
  expect(lostChanges(sides, sides.incoming)).toMatchObject([{ id: "a@1.0.0", kind: "new-source" }]);
  expect(lostChanges(sides, "<<<<<<< ours")).toBeNull();
  // To start from the standing side would drop a change that no check could miss afterwards.
  expect(startingPoints(sides, sides.standing)).toEqual([sides.incoming]);
});

test("where the sides change different packages, merged entries hold exactly both sides' changes", () => {
  const version = fc.option(fc.constantFrom("1.0.0", "1.0.1", "2.0.0"), { freq: 3 });
  const packages = fc.array(fc.record({ from: version, to: version, side: fc.constantFrom("standing", "incoming") }));
  const formats = fc.constantFrom(["package-lock.json", npm], ["go.sum", go]);
  assertProperty(
    fc.property(packages, formats, (changes, [path, write]) => {
      const after = (...sides) => {
        const entries = changes.map(({ from, to, side }, index) => [`p${index}`, sides.includes(side) ? to : from]);
        return write(Object.fromEntries(entries.filter(([, locked]) => locked)));
      };
      const sides = { path, base: after(), standing: after("standing"), incoming: after("incoming") };
      const [merged] = startingPoints(sides, sides.standing);
      expect(lockedPackages(path, merged)).toEqual(lockedPackages(path, after("standing", "incoming")));
      expect(lostChanges(sides, merged)).toEqual([]);
    }),
  );
});
