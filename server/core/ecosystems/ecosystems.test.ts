import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { ECOSYSTEMS } from ".";
import { isLockfile, isManifest } from "./manifests";
import { REGISTRY_KIND_NAMES } from "./registry-kinds";

const HOST = { env: {}, execPath: "/usr/bin/node", read: () => "" };

test.each([
  ["name", ({ name }) => [name]],
  ["manifest or lockfile", ({ packages }) => [...packages.manifests, ...Object.keys(packages.lockfiles)]],
  ["program", ({ toolchain }) => [...toolchain.programs.map(({ name }) => name), ...toolchain.singleFiles]],
  ["variable", ({ env }) => [...new Set(Object.values(env).flatMap(Object.keys))]],
  ["shell function", ({ setup }) => setup.shellFunctions.match(/^\w+\(\)/gm) ?? []],
])("no two ecosystems have the same %s", (_, itemsOf) => {
  const items = ECOSYSTEMS.flatMap(itemsOf);
  expect(items).toEqual([...new Set(items)]);
});

test.each(REGISTRY_KIND_NAMES)("one ecosystem serves a private %s registry", (kind) => {
  const url = "https://private.test/";
  const serving = ECOSYSTEMS.filter(({ registries }) =>
    JSON.stringify(registries.configure?.(HOST, [{ kind, url }]))?.includes(url),
  );
  expect(serving).toHaveLength(1);
});

test("all shell functions are valid bash", () => {
  const input = ECOSYSTEMS.map(({ setup }) => setup.shellFunctions).join("\n");
  expect(spawnSync("bash", ["-n"], { input, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
});

describe.each(ECOSYSTEMS.filter(({ proposal }) => proposal))("$name", ({ packages, proposal, setup }) => {
  const folderWith = (...paths) => ({
    paths,
    read: (path) => (paths.includes(path) ? "" : undefined),
    declaredCommands: null,
    ciCommands: [],
    isTestPath: () => false,
  });

  test("proposes nothing for a folder that is not its own", () => {
    expect(proposal.propose(folderWith("README.md"))).toBeNull();
  });

  test("takes its markers for manifests, and proposes a set-up that it knows to only install", () => {
    expect(proposal.markers.filter((marker) => isManifest(marker) && !isLockfile(marker))).toEqual(proposal.markers);
    const steps = proposal.propose(folderWith(...proposal.markers)).setup?.split(" && ") ?? [];
    expect(steps.filter((step) => !setup.installCommands.some((pattern) => pattern.test(step)))).toEqual([]);
  });

  test("reads no dependency from a broken manifest", () => {
    expect(proposal.markers.flatMap((marker) => packages.dependenciesIn(marker, "<<< ["))).toEqual([]);
  });
});
