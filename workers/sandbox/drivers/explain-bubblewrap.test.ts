import { expect, test } from "vitest";
import { explainBubblewrap } from "./explain-bubblewrap";

const UBUNTU_24 = { isLinux: true, isRoot: false, path: "/usr/bin/bwrap", version: "0.9.0", isRestricted: true };
const DENIED = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";

test.each([DENIED, "bwrap: setting up uid map: Permission denied"])(
  "under AppArmor, %j is mended by bubblewrap's profile",
  (reason) => {
    const { fix, command } = explainBubblewrap(reason, UBUNTU_24);
    expect(command).toMatch(/apparmor-profiles && .*extra-profiles\/bwrap-userns-restrict .*apparmor_parser -r /);
    expect(fix).toContain(command);
    expect(fix).not.toContain("sysctl");
  },
);

test.each([
  [{ isRoot: true }, DENIED, /as an ordinary user/],
  [{ path: "/opt/tools/bin/bwrap" }, DENIED, /use \/usr\/bin\/bwrap, not \/opt/],
  [{ isRestricted: false }, DENIED, /max_user_namespaces/],
  [{}, "bwrap: execvp perl: No such file or directory", /Check that bash, perl/],
  [
    { version: "0.6.1" },
    "bwrap: Unknown option --disable-userns",
    /0.6.1 is older than 0.8.*conda-forge git bubblewrap/,
  ],
  [{ version: "0.10.0", isRestricted: false }, "bwrap: Can't mount proc", /^failed/],
  [{ path: undefined, version: undefined }, "spawn bwrap ENOENT", /is not installed.*Run `.* bubblewrap`/],
])("with %j the profile alone would not help, and is not offered", (machine, reason, advice) => {
  const { detail, fix, command } = explainBubblewrap(reason, { ...UBUNTU_24, ...machine });
  expect([`${detail} ${fix}`, command]).toEqual([expect.stringMatching(advice), undefined]);
});
