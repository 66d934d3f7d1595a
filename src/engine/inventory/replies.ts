import { readWith, shapeFrom } from "../codec/read-reply";
import type { AnyObject, ObjectType } from "../declare/object-type";

/** The same type, and a way to get the JSON that each of its objects was read from. */
export function keepingReplies(declared: ObjectType): { type: ObjectType; replyOf(found: AnyObject): unknown } {
  const replies = new WeakMap<object, unknown>();
  const shape = shapeFrom((json) => {
    const found = readWith(declared.shape, json);
    replies.set(found.shown, json);
    return found;
  });
  return { type: { ...declared, shape }, replyOf: ({ shown }) => replies.get(shown) };
}
