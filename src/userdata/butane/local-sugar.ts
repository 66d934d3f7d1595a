import { posix } from "node:path";
import { PLACE } from "../ignition/fields";
import { type LocalFiles, readLocalFile, readLocalTree } from "../ignition/local-files";
import { describeSite, type Report } from "../ignition/report";
import { type Config, type File, type Link, resourcesOf } from "./schema";

/** Reads everything that the document takes from `files_dir` into it. */
export function readLocals(config: Config, files: LocalFiles, report: Report): void {
  for (const resource of resourcesOf(config)) {
    if (resource.local !== undefined)
      resource.inline = readLocalFile(files, resource.local, [resource, "local"], report);
  }
  for (const unit of (config.systemd?.units ?? []).flatMap((unit) => [unit, ...(unit.dropins ?? [])])) {
    if (unit.contents_local)
      unit.contents = readLocalFile(files, unit.contents_local, [unit, "contents_local"], report)?.toString();
  }
  for (const user of config.passwd?.users ?? []) {
    const keys = user.ssh_authorized_keys_local?.flatMap((name, index) => {
      const text = readLocalFile(files, name, [user, "ssh_authorized_keys_local", index], report)?.toString() ?? "";
      return text.split(/\r?\n/).filter(Boolean);
    });
    if (keys) user.ssh_authorized_keys = [...(user.ssh_authorized_keys ?? []), ...keys];
  }
  if (config.storage?.trees) readTrees(config.storage, files, report);
}

function readTrees(storage: NonNullable<Config["storage"]>, localFiles: LocalFiles, report: Report): void {
  const { files = [], links = [], directories = [], trees = [] } = storage;
  Object.assign(storage, { files, links, directories });
  const nodes = new Map([...directories, ...files, ...links].map((node) => [node.path, node]));
  const unfilledFiles = new Map(
    files.filter(({ contents }) => !contents?.source && !contents?.inline).map((file) => [file.path, file]),
  );
  const unfilledLinks = new Map(links.filter(({ target }) => !target).map((link) => [link.path, link]));

  for (const tree of trees) {
    if (!tree.local) {
      report.error([tree, "local"], "A tree has no `local`", "Name a directory in `files_dir`.");
      continue;
    }
    const { user, group, file_mode, dir_mode } = tree;
    const describesDirectories = [dir_mode, user?.id, user?.name, group?.id, group?.name].some(
      (set) => set !== undefined,
    );
    // The document's own entry, if it only waits for its content, or else a new one.
    const claim = <T extends File | Link>(path: string, unfilled: Map<string | undefined, T>, all: T[], fresh: T) => {
      const [waiting, existing] = [unfilled.get(path), nodes.get(path)];
      unfilled.delete(path);
      if (waiting) return waiting;
      if (existing) {
        const detail = `${path} is already defined ${describeSite([existing])}. Remove one of the two.`;
        report.error([tree], "A tree holds a path that is taken", detail);
      }
      all.push(fresh);
      nodes.set(path, fresh);
      return fresh;
    };
    for (const entry of readLocalTree(localFiles, tree.local, [tree, "local"], report)) {
      const path = posix.join(tree.path || "/", entry.path);
      const fresh = { [PLACE]: tree[PLACE], path, user, group };
      if ("directory" in entry) {
        if (describesDirectories) claim(path, new Map(), directories, { ...fresh, mode: dir_mode ?? 0o755 });
      } else if ("target" in entry) claim<Link>(path, unfilledLinks, links, fresh).target = entry.target;
      else {
        const file = claim<File>(path, unfilledFiles, files, fresh);
        file.contents = { ...file.contents, inline: entry.content };
        file.mode ??= file_mode ?? (entry.executable ? 0o755 : 0o644);
      }
    }
  }
}
