// The store is a private directory on the host, ~/.frostmoln. It holds our records, our marks and the backups.
import { posix } from "node:path";
import { ancestors, childPath } from "./entry";
import { ifRefused, isForbidden, NO_SUCH_FILE, type Sftp, SftpError } from "./sftp";

const NAME = ".frostmoln";

/**
 * Sets `$store`, which is empty if there is no place for one, and defines `make_store`. Under sudo, $HOME may still be
 * the login's, and root must not trust a directory that the login controls.
 */
export const FIND_STORE = `
if [ -O "$HOME" ] && [ -w "$HOME" ]; then store=\${HOME%/}/${NAME}
elif [ "$(id -u)" = 0 ] && [ -w ~root ]; then store=~root/${NAME}
elif [ -w /var/tmp ]; then store=/var/tmp/frostmoln-$(id -u)
else store=; fi
if [ -L "$store" ] || { [ -e "$store" ] && [ ! -O "$store" ]; }; then store=; fi
make_store() {
  [ -d "$store" ] || { [ "$store" ] && mkdir -m 700 "$store"; } || [ -d "$store" ] || return 1
  [ -O "$store" ] && [ ! -L "$store" ]
}`;

export interface SftpStore {
  /** Undefined until there is one. */
  path: string | undefined;
  /** What it held when it was opened. */
  readonly names: readonly string[];
  /** Gives nothing if the login may write in none of the places. */
  make(): Promise<string | undefined>;
}

/** The home of a login in a chroot is often read-only. The store is then in the highest writable directory above `near`. */
export async function openStore(sftp: Sftp, near: string): Promise<SftpStore> {
  const places = [NAME, ...ancestors(childPath(near, NAME)).map((directory) => childPath(directory, NAME))];
  // Only its owner can list a private directory, so one that another user has planted does not count.
  const list = async (path: string) => {
    const isTrusted = path === NAME || ((await sftp.lstat(path).catch(ifRefused))?.mode ?? 0) % 0o1000 === 0o700;
    return isTrusted ? sftp.list(path).catch(ifRefused) : undefined;
  };
  const atHome = await list(NAME);
  const listings = atHome ? [atHome] : [atHome, ...(await Promise.all(places.slice(1).map(list)))];
  const index = listings.findIndex(Boolean);
  let making: Promise<string | undefined> | undefined;

  async function create() {
    for (const path of places) {
      // A directory such as /tmp is everyone's, and may be emptied.
      if (path !== NAME && ((await sftp.stat(posix.dirname(path)).catch(ifRefused))?.mode ?? 0) & 0o002) continue;
      try {
        await sftp.mkdir(path, 0o700);
        return path;
      } catch (error) {
        // Another resource may have made it in the meantime.
        if (await list(path)) return path;
        if (!(error instanceof SftpError)) throw error;
        if (error.code !== NO_SUCH_FILE && !(await isForbidden(sftp, error, posix.dirname(path)))) throw error;
      }
    }
    return undefined;
  }
  const store: SftpStore = {
    path: places[index],
    names: listings[index] ?? [],
    async make() {
      making ??= store.path ? Promise.resolve(store.path) : create();
      store.path = await making;
      return store.path;
    },
  };
  return store;
}
