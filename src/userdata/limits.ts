export const MIB = 1024 * 1024;

/** Far above any real user data, which platforms stop at some tens of kilobytes. */
export const limits = {
  /** All the documents of one rendering together. */
  textBytes: 4 * MIB,
  /** Snippets, or parts. */
  documents: 1000,
  nesting: 100,
  /** What the aliases of one rendering add to it. */
  aliasBytes: 2 * MIB,
  localBytes: 16 * MIB,
  localFiles: 10_000,
  reportedProblems: 20,
};
