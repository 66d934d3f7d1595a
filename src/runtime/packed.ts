// The build is the launcher, followed by all its parts packed into one comment. Node takes about 7 ms to pass over
// that comment, so an installed provider keeps the parts apart: in a file beside it, or in an asset of the executable.

/** The name of that file or asset. */
export const PACKED_NAME = "packed-parts";

/** Every build holds this text, and the vendor's does not. `install` knows earlier builds by it, so it cannot change. */
export const OUR_MARK = "function PACKED()";

const [OPENING, CLOSING] = [`${OUR_MARK} {//`, "\n}"];

export const joinProgram = (launcher: string, packed: string) => `${launcher}${OPENING}${packed}${CLOSING}`;

/** Gives a launcher that has an empty comment, and what was in the comment. */
export function splitProgram(program: string): { launcher: string; packed: string } {
  // The launcher holds the mark in a string as well, so only one that starts a line counts.
  const start = program.search(/^function PACKED/m);
  return {
    launcher: joinProgram(program.slice(0, start), ""),
    packed: program.slice(start + OPENING.length, -CLOSING.length),
  };
}

/** The parts of the running program, when they are not in its comment. */
export function readPackedApart(): string {
  const sea = process.getBuiltinModule("node:sea");
  if (sea.isSea()) return Buffer.from(sea.getRawAsset(PACKED_NAME) as ArrayBuffer).toString("latin1");
  const { readFileSync, realpathSync } = process.getBuiltinModule("node:fs");
  const { join } = process.getBuiltinModule("node:path");
  return readFileSync(join(realpathSync(process.argv[1] ?? ""), "..", PACKED_NAME), "latin1");
}
