import { appendFile, mkdir, rm, statfs } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

export interface SmallDisk {
  /** Takes every free byte. */
  fill(): Promise<void>;
  free(): Promise<void>;
  unmount(): Promise<void>;
}

/** Only root may mount. */
export const CAN_MOUNT = process.getuid?.() === 0;

/** A file system in memory at `folder`, so that a disk can run full without harm to the machine's own. */
export async function mountSmallDisk(folder: string, megabytes: number): Promise<SmallDisk> {
  await mkdir(folder, { recursive: true });
  await execa("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m,mode=0700`, folder, folder]);
  const filler = join(folder, "filler");
  return {
    async fill() {
      const { blocks, bsize } = await statfs(folder);
      if (blocks * bsize !== megabytes * 2 ** 20) throw new Error(`${folder} is no longer the small disk.`);
      const chunk = Buffer.alloc(8 * 2 ** 20);
      try {
        for (;;) await appendFile(filler, chunk);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    free: () => rm(filler, { force: true }),
    unmount: async () => void (await execa("umount", ["--lazy", folder])),
  };
}
