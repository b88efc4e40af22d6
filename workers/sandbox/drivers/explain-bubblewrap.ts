import { existsSync, readFileSync } from "node:fs";
import {
  getNewerTools,
  installCommand,
  isOlder,
  OLDEST_BUBBLEWRAP,
  sudo,
  versionOf,
} from "@/server/platform/system-packages";
import { GET_AN_ENGINE } from "./engine";
import { onPath } from "./find-toolchains";
import { workerIsRoot } from "./launch-command";

const RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const PROFILE = "bwrap-userns-restrict";
/** The only program that the profile applies to. */
const SYSTEM_BUBBLEWRAP = "/usr/bin/bwrap";
const OTHERWISE = "Or start Docker or Podman.";

interface Machine {
  isLinux: boolean;
  isRoot: boolean;
  /** The `bwrap` on the PATH. */
  path: string | undefined;
  version: string | undefined;
  /** AppArmor keeps user namespaces from programs that have no profile, as on Ubuntu since 24.04. */
  isRestricted: boolean;
}

function readMachine(): Machine {
  return {
    isLinux: process.platform === "linux",
    isRoot: workerIsRoot(),
    path: onPath("bwrap"),
    version: versionOf("bwrap"),
    isRestricted: existsSync(RESTRICTION) && readFileSync(RESTRICTION, "utf8").trim() === "1",
  };
}

/** AppArmor's own profile gives namespaces to bubblewrap, and no capabilities to what runs inside it. */
function loadProfile(): string {
  return [
    installCommand(["apparmor-profiles"]),
    `${sudo()}install -m 644 /usr/share/apparmor/extra-profiles/${PROFILE} /etc/apparmor.d/`,
    `${sudo()}apparmor_parser -r /etc/apparmor.d/${PROFILE}`,
  ].join(" && ");
}

/**
 * Why bubblewrap failed with `reason`, as the end of a sentence that starts with its name, and what to do.
 * `command` is there if running it is all that it takes.
 */
export function explainBubblewrap(
  reason: string,
  { isLinux, isRoot, path, version, isRestricted }: Machine = readMachine(),
): { detail: string; fix: string; command?: string } {
  if (!isLinux) return { detail: "needs Linux", fix: GET_AN_ENGINE };
  if (!path) return { detail: "is not installed", fix: `Run \`${installCommand(["bubblewrap"])}\`. ${OTHERWISE}` };
  if (version && isOlder(version, OLDEST_BUBBLEWRAP))
    return { detail: `${version} is older than ${OLDEST_BUBBLEWRAP}`, fix: `${getNewerTools()} ${OTHERWISE}` };
  const detail = `failed (${reason})`;
  if (!/namespace|[ug]id map|RTM_NEW(ADDR|LINK)|setpriv: setres/.test(reason))
    return { detail, fix: `Check that bash, perl, git, tar and setpriv are installed under /usr. ${OTHERWISE}` };
  if (!isRestricted) {
    const where = "the kernel's user.max_user_namespaces must be above 0, and a container must allow them too";
    return { detail, fix: `Allow unprivileged user namespaces: ${where}. ${OTHERWISE}` };
  }
  const command = loadProfile();
  // Root gives up its rights within a first bubblewrap, where the profile denies it the capability to do so.
  const conditions = [
    ...(isRoot ? ["start Millwright as an ordinary user, not as root"] : []),
    ...(path === SYSTEM_BUBBLEWRAP ? [] : [`use ${SYSTEM_BUBBLEWRAP}, not ${path}`]),
  ];
  const load = `AppArmor restricts user namespaces here. Allow them for bubblewrap alone, with its profile: \`${command}\`.`;
  if (conditions.length === 0) return { detail, fix: `${load} ${OTHERWISE}`, command };
  return { detail, fix: `${load} For the profile to serve, ${conditions.join(", and ")}. ${OTHERWISE}` };
}
