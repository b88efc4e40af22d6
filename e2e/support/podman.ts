import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { tempDir } from "./git-fixture";

const IMAGE = "localhost/millwright-test:latest";

// No image can be pulled where the tests run, so one is made of this machine's own programs.
const ROOT_FILE_SYSTEM = String.raw`
  set -eo pipefail
  python=$(python3 -c 'import sys; print(sys.base_prefix)')
  standard=$(python3 -c 'import os; print(os.path.dirname(os.__file__))')
  npm=$(realpath "$(dirname "$(realpath "$(command -v npm)")")/..")
  mkdir -p extra/{etc,tmp,usr/local/bin}
  echo 'nobody:x:65534:65534::/:/bin/false' >extra/etc/passwd
  ln -s /usr/bin/bash extra/usr/local/bin/sh
  ln -s "$(realpath "$(command -v node)")" "$npm/bin/npm-cli.js" "$(realpath "$python/bin/python3")" extra/usr/local/bin
  mv extra/usr/local/bin/npm{-cli.js,} && mv extra/usr/local/bin/python3{.*,}
  programs=$(
    dpkg -L coreutils findutils grep sed tar bash dash bsdutils | grep bin/ | sed -E 's,^/(s?bin),/usr/\1,'
    realpath /usr/bin/{perl,git,setsid} "$(command -v node)" "$python/bin/python3"
    ls /usr/lib/postgresql/*/bin/{initdb,postgres} /usr/lib/postgresql/*/lib/{plpgsql,dict_snowball}.so
    # Programs from conda-forge are built for a C library in which these were still apart.
    ls /usr/lib/*-linux-gnu/lib{rt.so.1,dl.so.2,pthread.so.0,resolv.so.2,util.so.1}
  )
  libraries=$(ldd $programs "$standard"/lib-dynload/*.so 2>/dev/null | grep -o '[[:space:]]/[^ ]*' | sort -u || true)
  {
    printf '%s\n' /bin /lib /lib64 $programs "$npm" "$standard" /usr/share/{postgresql,zoneinfo,python-wheels} /usr/lib/locale/C.utf8
    for library in $libraries; do echo "$(realpath "$(dirname "$library")")/$(basename "$library")"; realpath "$library"; done
    realpath /usr/lib64/* >/dev/null 2>&1 && for link in /usr/lib64/*; do readlink "$link" | sed 's,^/lib,/usr/lib,'; done
  } | sort -u | sed 's,^/,,' >files
  tar -c --ignore-failed-read --exclude={site-packages,dist-packages,test,'config-*','*.opt-?.pyc',idlelib} -C / -T files -C "$PWD/extra" . 2>/dev/null
`;

/** A Podman of the test's own, with one image. `env` points Millwright at them. */
export async function startPodman(): Promise<{
  env: Record<string, string>;
  podman(...args: string[]): string;
  stop(): Promise<void>;
}> {
  const folder = tempDir();
  const socket = join(folder, "podman.sock");
  const configuration = join(folder, "containers.conf");
  writeFileSync(
    configuration,
    `[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n` +
      `[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n`,
  );
  const env = { NODE_ENV: "test" as const, PATH: process.env.PATH, HOME: folder, CONTAINERS_CONF: configuration };
  const flags = ["root", "runroot", "tmpdir"].map((name) => `--${name}=${join(folder, name)}`);
  // Otherwise the store leaves itself mounted.
  flags.push("--storage-driver=overlay", "--storage-opt=overlay.skip_mount_home=true");
  const podman = (...args: string[]): string =>
    execFileSync("podman", [...flags, ...args], { env, encoding: "utf8", stdio: "pipe" });
  execFileSync("bash", ["-c", `{ ${ROOT_FILE_SYSTEM} } >root.tar`], { cwd: folder });
  podman("import", join(folder, "root.tar"), IMAGE);

  const service = spawn("podman", [...flags, "system", "service", "--time=300", `unix://${socket}`], {
    env,
    stdio: "ignore",
  });
  await vi.waitUntil(() => existsSync(socket), 30_000);
  return {
    env: { DOCKER_HOST: `unix://${socket}`, MILLWRIGHT_IMAGE: IMAGE },
    podman,
    async stop() {
      service.kill();
      await once(service, "exit");
      podman("rm", "--all", "--force", "--time=0");
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
