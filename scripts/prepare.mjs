// npm runs this before it packs, and after it clones a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// Under `npm install -g`, npm passes its global flags on, and the clone's own dependencies never arrive.
if (!existsSync("node_modules/.bin/tsx")) {
  execSync("npm ci --ignore-scripts --include=dev --global=false --location=project --prefix=. --dry-run=false", {
    stdio: ["ignore", 2, 2],
  });
}
execSync(`"${process.execPath}" node_modules/tsx/dist/cli.mjs scripts/build.ts`, { stdio: ["ignore", 2, 2] });
