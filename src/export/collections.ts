/** Text is compared by its code units, so the order is the same in every locale. */
export const sortedBy = <T>(items: readonly T[], keyOf: (item: T) => string | number): T[] =>
  items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item);
