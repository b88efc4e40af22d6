import {
  chooseVersion,
  describeRelease,
  describeVersions,
  documentIn,
} from "@/server/core/ecosystems/describe-package";
import type { Release } from "@/server/core/ecosystems/package-index";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { askRegistry } from "./ask-registry";
import { checkName, listPaths, type PackageFiles, type PackageWorkspace, readPackageFiles } from "./package-files";
import { readUses } from "./read-uses";
import type { PackageQuery, PackageReport } from "./requests";

function chooseFiles(all: PackageFiles[], { name, registry }: PackageQuery): PackageFiles {
  const used = all.filter(({ manifests }) => manifests.size > 0);
  const choices = registry
    ? [all.filter(({ index }) => index.id === registry)]
    : [
        used.filter((files) => files.declarationsOf(name).length > 0),
        used,
        used.filter(({ index }) => index.name.pattern.test(name)),
      ];
  const [chosen] = choices.find((each) => each.length === 1) ?? [];
  if (chosen) return chosen;
  const ids = (used.length > 0 && !registry ? used : all).map(({ index }) => index.id);
  throw new MillwrightError("invalid", `Say which registry has ${name}: ${ids.join(", ")}.`);
}

async function readPublished(
  workspace: PackageWorkspace,
  files: PackageFiles,
  query: PackageQuery,
): Promise<Omit<PackageReport, "inProject">> {
  const { name, show } = query;
  const published = await askRegistry(workspace.spec, files, name);
  const chosen = chooseVersion(name, published, query.version);
  const unread = (error: unknown): Release => ({
    facts: { "Its files could not be read": messageOf(error) },
    files: new Map(),
  });
  const release = show === "versions" ? null : await published.read(chosen.version, show).catch(unread);
  return {
    isFound: true,
    summary: describeRelease(name, published, chosen, release?.facts),
    document: show === "versions" ? describeVersions(published) : documentIn(release?.files, show),
  };
}

/** Throws `invalid` for a query that names no package. Whatever a registry does wrong is in the report. */
export async function lookUpPackage(workspace: PackageWorkspace, query: PackageQuery): Promise<PackageReport> {
  const files = chooseFiles(await readPackageFiles(workspace, await listPaths(workspace)), query);
  checkName(files.index, query.name);
  const [[use], published] = await Promise.all([
    readUses(workspace, files, { names: [query.name] }),
    readPublished(workspace, files, query).catch((error) => {
      const summary =
        error instanceof SyntaxError ? "The registry's answer is not in the expected form." : messageOf(error);
      return { isFound: false, summary, document: "" };
    }),
  ]);
  return { inProject: use?.text ?? "", ...published };
}
