/** Whether a path, relative to the top of a tree, is left out. */
export type Exclusion = (path: string, isDirectory: boolean) => boolean;

/** An element may be a whole .gitignore file, as any editor saves it. */
export const patternLines = (patterns: readonly string[]): string[] =>
  patterns.flatMap((text) => text.replace(/^\uFEFF/, "").split(/\r\n?|\n/));

export async function exclusionOf(patterns: readonly string[] | null): Promise<Exclusion> {
  if (!patterns?.length) return () => false;
  const { default: ignore } = await import("ignore");
  // Without allowRelativePaths, a file named "..." is an error.
  const rules = ignore({ ignoreCase: false, allowRelativePaths: true }).add(patternLines(patterns));
  // Terraform composes the accents in every string, so no pattern could match a name that has them apart, as from macOS.
  return (path, isDirectory) => rules.ignores((isDirectory ? `${path}/` : path).normalize());
}
