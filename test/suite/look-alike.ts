/**
 * Bodies for someone else's create, each of which differs from ours in one argument that the API shows.
 * `own` is the case's `lookAlike`. An exact twin is left out: made in the same seconds, nothing could tell it from ours.
 */
export function lookAlikesOf(body, own) {
  const changes = own ? [own] : [];
  const tagField = Object.keys(body).find((field) => body[field]?.kept !== undefined);
  if (tagField) {
    changes.push({ [tagField]: { ...body[tagField], kept: "theirs" } });
    changes.push({ [tagField]: { ...body[tagField], owner: "someone else" } });
  }
  if (body.description) changes.push({ description: "someone else's" });
  return changes.map((change) => ({ ...body, ...change }));
}
