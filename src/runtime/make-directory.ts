/** Makes a directory and its parents. Node's own `recursive` never returns under a path such as /proc/none. */
export function makeDirectory(path: string, mode?: number): void {
  // The launcher uses this too, and has no `require`.
  const { existsSync, mkdirSync } = process.getBuiltinModule("node:fs");
  const parent = process.getBuiltinModule("node:path").dirname(path);
  if (existsSync(path)) return;
  if (parent !== path) makeDirectory(parent, mode);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!existsSync(path)) throw error;
  }
}
