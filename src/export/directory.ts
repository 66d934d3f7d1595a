// The project appears whole or not at all.

import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf } from "../runtime/errors";
import { makeDirectory } from "../runtime/make-directory";
import type { ProjectFile } from "./project";

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** Throws unless the directory is empty, or can be made. */
export function requireEmptyDirectory(directory: string): void {
  const existing = nearestExisting(resolve(directory));
  let entries: string[];
  try {
    entries = readdirSync(existing);
    accessSync(existing, constants.W_OK);
  } catch (cause) {
    const reason = codeOf(cause) === "ENOTDIR" ? `${existing} is a file` : messageOf(cause);
    throw new Error(`Cannot write to ${directory}: ${reason}.`, { cause });
  }
  if (existing !== resolve(directory) || entries.length === 0) return;
  throw new Error(`${directory} is not empty: it has ${entries[0]}. Name a new or an empty directory.`);
}

/** It does not yield, so a handler of Ctrl-C cannot run in the middle of it. */
export function writeProject(directory: string, files: readonly ProjectFile[]): void {
  requireEmptyDirectory(directory);
  const target = resolve(directory);
  const existing = nearestExisting(target);
  const staging = join(existing, `.export-${randomUUID()}`);
  const moved: string[] = [];
  try {
    mkdirSync(staging);
    for (const { name, text } of files) writeFileSync(join(staging, name), text);
    if (existing !== target) {
      makeDirectory(dirname(target));
      renameSync(staging, target);
      return;
    }
    // A directory that exists is kept, since it may be a mount point or somebody's working directory.
    for (const { name } of files) {
      renameSync(join(staging, name), join(target, name));
      moved.push(join(target, name));
    }
  } catch (cause) {
    for (const path of moved) rmSync(path, { force: true });
    throw new Error(`Cannot write to ${directory}, so nothing was exported: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
