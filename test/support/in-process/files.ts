import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Local files for one test. The directory is only made if one is written. */
export function temporaryFiles() {
  let directory;
  return {
    /** Gives the file's whole path. */
    file(name, content) {
      directory ??= mkdtempSync(join(tmpdir(), "frostmoln-files-"));
      const path = join(directory, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { mode: 0o600 });
      return path;
    },
    remove: () => directory && rmSync(directory, { recursive: true }),
  };
}

/** Provider settings that sign in as a user with the fm CLI's login, for what an API key may not do. */
export async function userLogin(mock, file) {
  const credentials = await mock.control("POST", "/logins", { lifetime: 2 ** 31 - 1 });
  return { api_key: null, use_cli_config: true, cli_config_path: file("fm.yaml", JSON.stringify({ credentials })) };
}
