import { join } from "node:path";
import { bundle } from "./bundle";
import { ROOT } from "./paths";

bundle(join(ROOT, "dist"));
