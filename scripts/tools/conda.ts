import { execFileSync } from "node:child_process";
import { accessSync, constants, existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TOOLS } from "../paths";

export function onPath(program: string): string | undefined {
  const isExecutable = (path: string) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  };
  return process.env.PATH?.split(delimiter)
    .map((directory) => join(directory, program))
    .find(isExecutable);
}

/** Installs a conda-forge package under .tools/ once, and returns its prefix. Undefined if there is no conda. */
export function fromCondaForge(name: string, specification: string): string | undefined {
  const prefix = join(TOOLS, name);
  const finished = join(prefix, ".installed");
  if (existsSync(finished)) return prefix;
  const conda = onPath("micromamba") ?? onPath("conda");
  if (!conda) return undefined;
  console.error(`Installing ${specification} from conda-forge into .tools/${name}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  execFileSync(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, specification], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  writeFileSync(finished, "");
  return prefix;
}
