export interface MarkedOutput {
  /** What came before the first mark, such as the greeting of a shell's start-up file. */
  noise(chunk: Buffer): void;
  begin(): void;
  data(chunk: Buffer): void;
  /** What stood between the second mark and the third. */
  end(trailer: string): void;
}

/** Far more than a status and a note. */
const MAX_TRAILER = 1_024;

/** Splits a stream of the form `noise MARK data MARK trailer MARK`, however it is cut into chunks. */
export function readMarked(mark: string, output: MarkedOutput): (chunk: Buffer) => void {
  const needle = Buffer.from(mark);
  let held: Buffer = Buffer.alloc(0);
  let marks = 0;
  let trailer = "";
  const emit = (part: Buffer) => {
    if (part.length === 0) return;
    if (marks === 0) output.noise(part);
    else if (marks === 1) output.data(part);
    else if (marks === 2 && trailer.length < MAX_TRAILER) trailer += part.subarray(0, MAX_TRAILER);
  };
  return (chunk) => {
    let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (let at = rest.indexOf(needle); at >= 0; at = rest.indexOf(needle)) {
      emit(rest.subarray(0, at));
      rest = rest.subarray(at + needle.length);
      if (++marks === 1) output.begin();
      if (marks === 3) output.end(trailer);
    }
    // Hold back only what may be the start of a mark, so that output is passed on as it comes.
    let keep = Math.min(needle.length - 1, rest.length);
    while (keep > 0 && needle.compare(rest, rest.length - keep, rest.length, 0, keep) !== 0) keep--;
    emit(rest.subarray(0, rest.length - keep));
    held = rest.subarray(rest.length - keep);
  };
}
