import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { providerExecutable } from "../support/terraform";

/** The text of each .tf file in a directory, by its name. */
export const filesIn = (directory) =>
  Object.fromEntries(
    readdirSync(directory)
      .filter((name) => name.endsWith(".tf"))
      .map((name) => [name, readFileSync(join(directory, name), "utf8")]),
  );

/** Runs the built command. */
export function startExport(env, args, cwd = undefined) {
  let child;
  const done = new Promise((resolve) => {
    child = execFile(providerExecutable(), ["export", ...args], { env, cwd }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, signal: error?.signal, stdout, stderr }),
    );
  });
  return { child, done };
}

export const runExport = (env, args, cwd = undefined) => startExport(env, args, cwd).done;

/** The addresses of all resource blocks. */
export const addressesIn = (files) =>
  [
    ...Object.values(files)
      .join("")
      .matchAll(/^resource "(\w+)" "(\w+)"/gm),
  ].map(([, type, label]) => `${type}.${label}`);

/** Puts a whole export of the workspace's tenant in the place of its files, and gives them. */
export async function exportInto(tf, ...flags) {
  rmSync(tf.dir, { recursive: true });
  const { code, stdout, stderr } = await runExport(tf.env, [tf.dir, ...flags]);
  expect(code, stderr + stdout).toBe(0);
  return filesIn(tf.dir);
}
