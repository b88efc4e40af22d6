import { MillwrightError } from "@/server/core/errors";
import { type ChangeSite, commandOf, manifestsNamed, type PackageManager } from "../package-manager";
import { editManifest } from "../structure/edit-manifest";
import { dependencyParts } from "../structure/manifest-part";
import { cargoToml } from "./manifest";

function placeOf(section: string[]): string[] {
  const kind = /^(dev|build)-/.exec(section.at(-1) ?? "")?.[1];
  return [...(section[0] === "target" ? [`--target=${section[1]}`] : []), ...(kind ? [`--${kind}`] : [])];
}

/** `cargo add` does not write to `[workspace.dependencies]`. */
function setWorkspaceVersion(site: ChangeSite, name: string, version: string): Promise<void> {
  return editManifest(site, cargoToml, ({ parts }) => {
    for (const part of dependencyParts(parts)) {
      if (part.dependency.name !== name || part.dependency.section[0] !== "workspace") continue;
      const holder = (part.list?.parts ?? [part]).find(({ key }) => [name, "version", `${name}.version`].includes(key));
      if (holder) holder.value = JSON.stringify(version);
    }
  });
}

export const cargoManager: PackageManager = {
  mainManifests: manifestsNamed("Cargo.toml"),
  async change({ add, remove, isDev }, site) {
    for (const name of remove)
      for (const { section } of site.declared(name))
        await site.run(commandOf("cargo", "remove", name, placeOf(section)));
    for (const { name, version: given, features = [] } of add) {
      const known = site.declared(name);
      const enabling = features.flatMap((feature) => ["--features", feature]);
      if (known.length === 0) {
        await site.run(commandOf("cargo", "add", given ? `${name}@${given}` : name, enabling, isDev ? ["--dev"] : []));
        continue;
      }
      const versioned = known.filter(({ version }) => version !== "");
      if (versioned.length === 0)
        throw new MillwrightError(
          "invalid",
          `${site.path} takes the version of ${name} from its workspace. Name the workspace's Cargo.toml.`,
        );
      const version = given ?? (await site.newest(name)).replace(/\+.*/, "");
      for (const { section } of versioned) {
        if (section[0] !== "workspace")
          await site.run(commandOf("cargo", "add", `${name}@${version}`, enabling, placeOf(section)));
        else if (features.length === 0) await setWorkspaceVersion(site, name, version);
        else
          throw new MillwrightError(
            "invalid",
            `To give the whole workspace a feature, edit ${site.path} and call install_dependencies.`,
          );
      }
    }
    await site.run("cargo fetch");
  },
};
