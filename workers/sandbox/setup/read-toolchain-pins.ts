import { z } from "zod";
import {
  closestVersion,
  type InstalledVersions,
  isVersion,
  PINNABLE,
  type WantedVersions,
} from "@/workers/sandbox/drivers/match-version";
import { readJson, readText, type TreeListing } from "@/workers/sandbox/workspace/list-tree";

/** The versions that the repository pins. A name that is no version, such as `lts/*` or `system`, pins nothing. */
export async function readToolchainPins(listing: TreeListing, env: Record<string, string>): Promise<WantedVersions> {
  const wanted: WantedVersions = {};
  for (const { name, variable, files, versionIn } of PINNABLE) {
    const source = env[variable] ? variable : files.find((file) => listing.files.has(file));
    if (!source) continue;
    const text = env[variable] || (await readText(listing, source)) || "";
    const word = text.replace(/#.*/g, "").trim().toLowerCase().split(/\s/)[0] ?? "";
    const version = versionIn(word);
    if (version) wanted[name] = { version, source };
  }
  return wanted;
}

export async function readDevcontainerImage(listing: TreeListing): Promise<string | undefined> {
  const path = [".devcontainer/devcontainer.json", ".devcontainer.json"].find((file) => listing.files.has(file));
  return path && z.object({ image: z.string() }).safeParse(await readJson(listing, path)).data?.image;
}

/** Sentences for the versions that the driver lacks altogether, and for those that it only comes near. */
export function compareVersions(
  wanted: WantedVersions,
  driver: { name: string; versions: InstalledVersions },
): { missing: string[]; near: string[] } {
  const result = { missing: [] as string[], near: [] as string[] };
  for (const tool of PINNABLE) {
    const [pin, has] = [wanted[tool.name], driver.versions[tool.name]];
    if (!pin || (has && isVersion(has, pin.version))) continue;
    const { title, variable, installer } = tool;
    const gap = `${pin.source} asks for ${title} ${pin.version}, and the sandbox has ${has ?? "none"}.`;
    if (has && closestVersion(tool, pin.version, [has])) result.near.push(gap);
    else {
      const install = `Run \`${installer} install ${pin.version}\` on the worker's machine. Or name`;
      const settle = has ? `, or set \`env: { ${variable}: "${has}" }\` there to do with this one` : "";
      const advice = driver.name === "container" ? "Name" : install;
      result.missing.push(`${gap} ${advice} an \`image\` that has it in millwright.yml${settle}.`);
    }
  }
  return result;
}
