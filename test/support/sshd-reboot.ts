import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sshd } from "./sshd";

/** Makes the server's sessions read their boot ID from a file, and gives its path. Writing to it plays a reboot. */
export function playBootId({ directory, home }: Sshd): string {
  const [bin, bootId] = [join(directory, "bin"), join(directory, "boot_id")];
  mkdirSync(bin);
  writeFileSync(bootId, "first");
  const cat = `#!/bin/sh\n[ "$1" != /proc/sys/kernel/random/boot_id ] || set -- '${bootId}'\nexec /bin/cat "$@"\n`;
  writeFileSync(join(bin, "cat"), cat, { mode: 0o755 });
  writeFileSync(join(home, ".rc"), `PATH='${bin}':$PATH`);
  return bootId;
}
