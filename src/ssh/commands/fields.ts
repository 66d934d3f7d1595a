import { StringDecoder } from "node:string_decoder";

/** Several times the answer about the largest tree. */
const MAX_MIB = 256;

/** Splits a program's output into fields that end in NUL. Once the program has ended, call `checkSize`. */
export function readFields(onField: (field: string) => void, maxBytes = MAX_MIB * 2 ** 20) {
  const decoder = new StringDecoder();
  let partial = "";
  let total = 0;
  return {
    push(chunk: Buffer): void {
      total += chunk.length;
      if (total > maxBytes) return;
      const [first = "", ...rest] = decoder.write(chunk).split("\0");
      partial += first;
      for (const next of rest) {
        onField(partial);
        partial = next;
      }
    },
    checkSize(): void {
      if (total > maxBytes) throw new Error(`The host's answer is over the limit of ${maxBytes / 2 ** 20} MiB.`);
    },
  };
}
