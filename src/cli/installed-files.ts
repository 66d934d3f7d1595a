// Tells the files that an earlier `install` wrote from whatever else is in a platform's directory.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { OUR_MARK, PACKED_NAME } from "../runtime/packed";
import { COMMONJS_MANIFEST, isProgram, type PackageFiles, PROGRAM } from "./package-files";

export interface DirectoryContents {
  directory: string;
  ours: PackageFiles;
  /** The names of everything else. */
  others: string[];
}

/** Throws if installing `files` there would replace something that is not ours, or stand beside another provider. */
export function inspectDirectory(directory: string, files: PackageFiles): DirectoryContents {
  const entries = existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : [];
  const read = (name: string) => readFileSync(join(directory, name));
  const plain = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  const programs = plain.filter(isProgram);
  // The standalone package has a second, small program, which checks for glibc.
  const isOurProgram = (data: Buffer) => data.includes(OUR_MARK) || data.includes(`This build of ${PROGRAM} needs`);
  if (!programs.map(read).every(isOurProgram)) {
    throw new Error(`${directory} holds another provider. Move it away, or choose another --as-version or --source.`);
  }

  function isOurs(name: string): boolean {
    if (isProgram(name) || name === PACKED_NAME) return true;
    if (name === "package.json") return String(read(name)) === COMMONJS_MANIFEST;
    if (name === "LICENSE.node") return programs.length > 0;
    // Anyone's folder may have these, but only the standalone package has them beside Node's licence.
    return (
      ["LICENSE", "THIRD-PARTY-NOTICES.txt"].includes(name) && plain.includes("LICENSE.node") && programs.length > 0
    );
  }
  const isUnchanged = (name: string) => Object.hasOwn(files, name) && read(name).equals(files[name] ?? Buffer.of());
  const ours = plain.filter((name) => isOurs(name) || isUnchanged(name));
  const others = entries.map(({ name }) => name).filter((name) => !ours.includes(name));
  const inTheWay = others.find((name) => Object.hasOwn(files, name));
  if (inTheWay) {
    throw new Error(
      `${join(directory, inTheWay)} is not from an earlier install. Move it away, or choose another --dir.`,
    );
  }
  return { directory, ours: Object.fromEntries(ours.map((name) => [name, read(name)])), others };
}
