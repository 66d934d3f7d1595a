export interface Tail {
  push(chunk: Buffer): void;
  text(): string;
  /** Whether the start has been dropped. */
  cut(): boolean;
}

/** Keeps the last `limit` bytes of a stream. */
export function tail(limit: number): Tail {
  let chunks: Buffer[] = [];
  let held = 0;
  let total = 0;
  const end = () => Buffer.concat(chunks).subarray(-limit);
  return {
    push(chunk) {
      chunks.push(chunk);
      held += chunk.length;
      total += chunk.length;
      if (held < 2 * limit) return;
      chunks = [end()];
      held = limit;
    },
    // The cut may fall inside a character.
    text: () => (total > limit ? String(end()).replace(/^\uFFFD{1,3}/, "") : String(end())),
    cut: () => total > limit,
  };
}
