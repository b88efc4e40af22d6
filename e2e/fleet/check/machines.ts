import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { tempDir } from "../../support/git-fixture";
import { type CliProcess, untilPrinted } from "../../support/instance";

/** The bridge's address, where the shared services listen. */
export const HUB = "10.77.0.1";
const BRIDGE = "hub";

export interface Machine {
  name: string;
  address: string;
  /** The folder that the machine sees in place of the temporary folder, where all of the check's files are. */
  disk: string;
  /** A home, as the machine names it. */
  home: string;
  /** Runs a command on the machine. */
  launcher: string[];
  plug(state: "up" | "down"): Promise<unknown>;
  /** Ends all of its processes, and with them its namespaces. */
  remove(): Promise<unknown>;
}

const ip = (line: string): Promise<{ stdout: string }> => execa("ip", line.split(" "));

/** This process must be alone in a network namespace, so that nothing is left behind and nothing else is in reach. */
export async function createHub(): Promise<void> {
  if (process.cwd().startsWith(`${tmpdir()}/`))
    throw new Error(`Each machine gets its own ${tmpdir()}, so run this from a checkout elsewhere.`);
  if (JSON.parse((await ip("-json address show up")).stdout).some(({ ifname }: { ifname?: string }) => ifname))
    throw new Error("This needs a network namespace of its own. Run `npm run check:fleet` as root.");
  for (const line of ["link set lo up", `link add ${BRIDGE} up type bridge`, `address add ${HUB}/24 dev ${BRIDGE}`])
    await ip(line);
}

let count = 0;

/** Network, mount, process and host-name namespaces, which last until this process ends. */
export async function createMachine(): Promise<Machine> {
  const name = `machine-${++count}`;
  const address = HUB.replace(/1$/, String(10 + count));
  const disk = tempDir();
  await mkdir(join(disk, "home"));
  const spaces = ["--net", "--mount", "--uts"];
  const boot = `mount --bind "$1" "$2"; hostname "$3"; ip link set lo up; echo booted; read -r _`;
  const flags = [...spaces, "--pid", "--mount-proc", "--kill-child"];
  const holder = execa("unshare", [...flags, "bash", "-ec", boot, "-", disk, tmpdir(), name], { reject: false });
  await untilPrinted(holder as CliProcess, /booted/);
  const enter = [`--target=${holder.pid}`, ...spaces, `--pid=/proc/${holder.pid}/ns/pid_for_children`];

  await ip(`link add ${name} master ${BRIDGE} up type veth peer name eth0 netns ${holder.pid}`);
  await execa("nsenter", [...enter, "sh", "-c", `ip address add ${address}/24 dev eth0 && ip link set eth0 up`]);
  return {
    name,
    address,
    disk,
    home: join(tmpdir(), "home"),
    launcher: ["nsenter", ...enter],
    // Off the bridge its link stays up and its packets vanish, as when a switch fails.
    plug: (state) => ip(`link set ${name} ${state === "up" ? `master ${BRIDGE}` : "nomaster"}`),
    remove: () => Promise.all([holder.kill("SIGKILL"), holder]),
  };
}
