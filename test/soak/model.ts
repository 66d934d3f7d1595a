// The configuration of one episode, and the random edits to it.
import { CASES } from "../suite/cases";
import { rehearsalOf } from "../suite/rehearsal";

/** The one service to draw from, if any. */
export const { ONLY } = process.env;

/** Up to four cases of one service, since only those are known to fit in one tenant. */
export async function drawCases(random) {
  const all = Object.values(CASES).filter(({ service }) => service === (ONLY ?? service));
  const first = random.pick(all);
  const related = all.filter(({ service }) => service === first.service);
  const drawn = [];
  for (const typeCase of new Set([first, ...[1, 2, 3].map(() => random.pick(related))])) {
    const seen = await rehearsalOf(typeCase);
    // What one type makes along the way would look like a lost object of another.
    const clashes = (other) =>
      other.seen.kindsMade.includes(typeCase.kind) || seen.kindsMade.includes(other.typeCase.kind);
    if (!drawn.some(clashes)) drawn.push({ typeCase, seen });
  }
  return drawn;
}

export const drawSettings = (random) => ({
  operationTime: random.pick([0, 50, 2000, 10_000]),
  latency: random.pick([0, 0, 20]),
  pageSize: random.pick([null, null, 2, 7]),
  eventStream: random.pick(["on", "on", "refuse", "drop"]),
  refusalStyle: random.pick(["contract", "contract", "reply", "operation"]),
  directReplies: random.chance(0.1),
  oddOperationIds: random.chance(0.1),
  errorCodeInText: random.chance(0.1),
});

/** A type whose objects may be equal gets up to three resources, which makes a lost create hard to tell apart. */
export function createModel(random, subjects) {
  const resources = subjects.flatMap((subject) =>
    Array.from({ length: subject.seen.allowsTwins ? 1 + random.below(3) : 1 }, (_, index) => ({
      subject,
      address: `${subject.typeCase.type}.r${index}`,
      exists: false,
      changes: {},
    })),
  );
  let defaultTags = {};
  const apply_gateway_changes = subjects[0].typeCase.service === "appgw" && random.chance(0.5);

  function edit(resource) {
    const { updates, replacements, together = {}, typeCase, values } = resource.subject;
    const possible = Object.entries({ ...updates, ...replacements });
    if (!resource.exists) Object.assign(resource, { exists: true, changes: {} });
    else if (random.chance(0.3)) resource.exists = false;
    else if (possible.length > 0) {
      // No edit is undone, since some values may only grow.
      const [name, value] = random.pick(possible);
      Object.assign(resource.changes, { [name]: value }, together[name]);
    }
    if (typeCase.isTagged && random.chance(0.4)) resource.changes.tags = { ...values.tags, turn: `${random.below(9)}` };
  }

  function blockOf({ subject: { values, typeCase }, changes }, createsFirst) {
    const verbs = Object.keys(typeCase.schema.attributes.timeouts?.type.attributes ?? {});
    const timeouts = verbs.length > 0 ? { timeouts: Object.fromEntries(verbs.map((verb) => [verb, "3m"])) } : {};
    return {
      ...timeouts,
      ...typeCase.consent,
      ...values,
      ...changes,
      lifecycle: { create_before_destroy: createsFirst },
    };
  }

  return {
    resources,
    edit() {
      for (const resource of resources) if (random.chance(0.8)) edit(resource);
      if (random.chance(0.1)) defaultTags = { everywhere: `${random.below(9)}` };
    },
    /** `createsFirst` are the resources that have create_before_destroy. */
    configuration(createsFirst = []) {
      const blocks = resources
        .filter(({ exists }) => exists)
        .map((each) => [each.address, blockOf(each, createsFirst.includes(each))]);
      return {
        provider: { apply_gateway_changes, default_tags: { tags: defaultTags } },
        ...Object.fromEntries(blocks),
      };
    },
  };
}
