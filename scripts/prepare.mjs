// npm runs this before it packs, and after it clones a git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// To prepare a clone, `npm install -g` starts a second npm that inherits -g. That one installs no dependencies, and
// turns the package's final directory into a link to the clone, which is about to be deleted. Both are undone here.
const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
if (preparingClone && prefix) {
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === realpathSync(".")) {
    rmSync(installed);
    mkdirSync(installed);
  }
}
if (!existsSync("node_modules/.bin/tsx")) {
  run("npm ci --ignore-scripts --include=dev --global=false --location=project --prefix=. --dry-run=false");
}
run(`"${process.execPath}" node_modules/tsx/dist/cli.mjs scripts/build.ts`);
