import { resource } from "../../framework";
import { type FileSchema, fileAttributes, validateFile } from "./file-attributes";
import { planContent } from "./file-plan";
import { refreshFile } from "./file-refresh";
import { deleteHostPath, planHostPath } from "./host-path";
import type { RemoteProvider } from "./settings";

const write = async () => (await import("./file-write")).writeFile;

export const file = resource<FileSchema, RemoteProvider>({
  doc: "A file or a directory tree on a Unix host, copied over SSH and restored by the next apply if it changes there.",
  attributes: fileAttributes,
  validate: validateFile,
  async plan(draft, context) {
    await planHostPath(draft, context);
    await planContent(draft, context);
  },
  create: async (input, context) => (await write())(input, null, context),
  update: async ({ input, prior }, context) => (await write())(input, prior, context),
  read: refreshFile,
  delete: deleteHostPath,
});
