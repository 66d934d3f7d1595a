// Fails if the imports of src/, or of the folder given, break the rules in import-rules.ts.
import { join } from "node:path";
import { importViolations } from "./import-rules";
import { ROOT } from "./paths";

const violations = importViolations(process.argv[2] ?? join(ROOT, "src"));
for (const violation of violations) console.error(violation);
if (violations.length > 0) process.exitCode = 1;
