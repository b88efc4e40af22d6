// Installs the committed HEAD outside the checkout, in each way asked for, and runs a brief through each install.
// Usage: npm run check:install -- [--from tarball] [--from git] [--node PATH]... [--user NAME]...
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { messageOf } from "@/server/core/errors";
import { tryInstall } from "./try-install";

const { values } = parseArgs({
  options: {
    from: { type: "string", multiple: true, default: ["tarball", "git"] },
    node: { type: "string", multiple: true, default: [process.execPath] },
    user: { type: "string", multiple: true, default: [userInfo().username] },
  },
});

const scratch = await mkdtemp(join(tmpdir(), "millwright-install-"));
const clone = join(scratch, "clone");

async function pack(): Promise<string> {
  await execa("npm", ["ci", "--ignore-scripts"], { cwd: clone });
  const { stdout } = await execa("npm", ["pack", "--pack-destination", scratch], { cwd: clone });
  return join(scratch, stdout.split("\n").at(-1) ?? "");
}

try {
  await chmod(scratch, 0o755);
  await execa("git", ["clone", ".", clone]);
  for (const from of values.from) {
    const source = from === "git" ? `git+file://${clone}` : await pack();
    for (const node of values.node) {
      for (const user of values.user) {
        const label = `${from}, Node ${(await execa(node, ["--version"])).stdout}, ${user}`;
        try {
          console.log(`ok    ${label}: ${await tryInstall({ source, node, user, parent: scratch })}`);
        } catch (error) {
          console.log(`FAIL  ${label}: ${messageOf(error)}`);
          process.exitCode = 1;
        }
      }
    }
  }
} finally {
  await rm(scratch, { recursive: true, force: true });
}
