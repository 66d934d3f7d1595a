import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../paths";
import { GENERATED_FOLDERS, referencePages } from "./pages";

referencePages().then((pages) => {
  for (const folder of GENERATED_FOLDERS) rmSync(join(ROOT, "docs", folder), { recursive: true, force: true });
  for (const [path, text] of pages) {
    mkdirSync(dirname(join(ROOT, "docs", path)), { recursive: true });
    writeFileSync(join(ROOT, "docs", path), text);
  }
});
