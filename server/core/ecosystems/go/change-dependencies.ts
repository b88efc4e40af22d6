import { MillwrightError } from "@/server/core/errors";
import { commandOf, manifestsNamed, type PackageManager } from "../package-manager";
import { editManifest } from "../structure/edit-manifest";
import { dependencyParts } from "../structure/manifest-part";
import { goMod } from "./manifest";

export const goManager: PackageManager = {
  mainManifests: manifestsNamed("go.mod"),
  async change({ add, remove }, site) {
    if (site.has(site.path.replace(/go\.mod$/, "vendor/modules.txt")))
      throw new MillwrightError(
        "invalid",
        "This module keeps its dependencies in vendor/, which a person must bring up to date.",
      );
    const wanted = add.map(({ name, version = "latest" }) => `${name}@${version.replace(/^(?=\d+(\.|$))/, "v")}`);
    await site.run(
      commandOf(
        "go",
        "get",
        remove.map((name) => `${name}@none`),
        wanted,
      ),
    );
    // Go calls a module indirect until the code imports it, and people are told only of direct ones.
    await editManifest(site, goMod, ({ parts }) => {
      for (const { name } of add) {
        const holders = dependencyParts(parts).filter(({ dependency }) => `${name}/`.startsWith(`${dependency.name}/`));
        const [module] = holders.sort((a, b) => b.key.length - a.key.length);
        if (module) module.note = module.note.replace(/\s*\/\/ indirect$/, "");
      }
    });
    await site.run("go mod download");
  },
};
