import { Document, isCollection } from "yaml";
import type { Lack } from "@/server/core/ecosystems/failure-rules";
import { type RepoSettings, timeoutOf } from "@/server/core/settings/repo-settings";
import { sandboxLimitsSchema } from "@/server/core/settings/service";
import { packageName } from "@/server/core/toolchains/plan-installs";
import type { Mend } from "./cause";

const MAX_MINUTES = 1_440;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/;
const PUT = "Put this in millwright.yml";

/** What failed: a step, or else the gate that is named. A service counts as `prepare`. */
export type FailedPart = { step: "setup" | "prepare" } | { gate: string };

/** No line is indented, so they stay right wherever they are shown. */
function linesOf(keys: Partial<RepoSettings>): string {
  const document = new Document(keys);
  for (const key of Object.keys(keys)) {
    const value = document.get(key, true);
    const inner = key === "gates" && isCollection(value) ? value.items : [value];
    for (const each of inner) if (isCollection(each)) each.flow = true;
  }
  return document
    .toString({
      lineWidth: 0,
      indentSeq: false,
      flowCollectionPadding: false,
      blockQuote: false,
      defaultStringType: "PLAIN",
      doubleQuotedAsJSON: true,
    })
    .trim();
}

function withPackage({ packages = [] }: RepoSettings, name: string, version = ""): Partial<RepoSettings> {
  const others = packages.filter((each) => packageName(each) !== name);
  return { packages: [...others, version ? `${name}=${version}` : name] };
}

/** A file that declares gates gets no proposed `prepare`, variables or services, so those are declared with them. */
function withLongerGate({ prepare, env, services, gates }: RepoSettings, name: string): Partial<RepoSettings> {
  const doubled = (ms: number): string => `${Math.min(Math.ceil(ms / 30_000), MAX_MINUTES)}m`;
  return {
    ...(prepare && { prepare }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(services.length > 0 && { services }),
    gates: gates.map((gate) => (gate.name === name ? { ...gate, timeout: doubled(timeoutOf(gate)) } : gate)),
  };
}

function withHigherLimit(
  settings: RepoSettings,
  { limit }: Lack & { kind: "raise-limit" },
  part: FailedPart,
): Partial<RepoSettings> {
  if (limit === "time" && "gate" in part) return withLongerGate(settings, part.gate);
  const now = sandboxLimitsSchema.parse(settings.sandbox ?? {});
  const raised =
    limit === "time"
      ? { setupMinutes: Math.min(Math.ceil(now.setupMinutes * 2), MAX_MINUTES) }
      : { [limit]: now[limit] * 2 };
  return { sandbox: { ...settings.sandbox, ...raised } };
}

/** Whether the value belongs among the project's secret variables, which set-up does not get. */
function isSecretVariable(name: string, part: FailedPart): boolean {
  return SECRET_NAME.test(name) && !("step" in part && part.step === "setup");
}

/** Null where the settings already give what seems to be lacking, so that the same act would not help again. */
export function writeMend(lack: Lack, settings: RepoSettings, part: FailedPart): Mend | null {
  const put = (text: string, keys: Partial<RepoSettings>): Mend | null => {
    const isNew = Object.entries(keys).some(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(settings[key as keyof RepoSettings]),
    );
    return isNew ? { ...lack, text, lines: linesOf(keys) } : null;
  };
  switch (lack.kind) {
    case "allow-host":
      return { ...lack, text: `If you trust ${lack.host}, have an admin allow it for the project.` };
    case "add-registry":
      return {
        ...lack,
        text: "Have an admin add the private registry to the project's environment, with a token that can read it.",
      };
    case "update-lockfile":
      return { ...lack, text: `Run \`${lack.command}\` in your checkout, and commit what it changes.` };
    case "add-package":
      if (settings.packages?.some((each) => packageName(each) === lack.name)) return null;
      return put(`${PUT}:`, withPackage(settings, lack.name));
    case "use-toolchain":
      return put(`${PUT}:`, withPackage(settings, lack.name, lack.version));
    case "add-service":
      return settings.services.includes(lack.name)
        ? null
        : put(`${PUT}:`, { services: [...settings.services, lack.name] });
    case "raise-limit":
      return put(`To raise the limit, put this in millwright.yml:`, withHigherLimit(settings, lack, part));
    case "set-variable":
      if (Object.hasOwn(settings.env, lack.name)) return null;
      if (isSecretVariable(lack.name, part))
        return {
          ...lack,
          text: `Have an admin add ${lack.name} to the project's secret variables, with a test-only value.`,
        };
      return put(`${PUT}, with its value:`, { env: { ...settings.env, [lack.name]: "VALUE" } });
  }
}
