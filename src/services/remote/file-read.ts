// frostmoln_file as a data source and as an ephemeral resource.
import { isUtf8 } from "node:buffer";
import { checkDuration, parseDuration } from "../../engine";
import {
  bool,
  type Context,
  computed,
  dataSource,
  ephemeralResource,
  type Input,
  nullable,
  type Observed,
  optional,
  required,
  string,
} from "../../framework";
import { download, MAX_DOWNLOAD_MIB } from "../../ssh/files/download";
import { sha256 } from "../../ssh/files/entry";
import { blockOf, failure, openStatelessSession, validateSsh } from "./machine";
import type { RemoteProvider } from "./settings";
import { actionSsh } from "./ssh-block";

const attributes = {
  path: required(
    string,
    "The file on the host, absolute or relative to the user's home directory. Links are followed.",
    {
      check: (path) => (/^[^\0]+$/.test(path) ? undefined : "A path cannot be empty or hold a NUL character."),
    },
  ),
  sudo: optional(bool, "Whether to read as root, through sudo."),
  wait: optional(string, "How long to wait for the file to appear, such as `5m`. By default it must exist.", {
    check: checkDuration,
  }),
  content: computed(nullable(string), "The text of the file, or null if it is not UTF-8.", { sensitive: true }),
  content_base64: computed(string, "The bytes of the file, in base64.", { sensitive: true }),
  sha256: computed(string, "The SHA-256 of the file."),
  mode: computed(string, "The octal mode, such as `0600`."),
  owner: computed(string, "The name of the file's owner, or the number if it has no name or the login has only SFTP."),
  group: computed(string, "The name of the file's group, or the number if it has no name or the login has only SFTP."),
  ssh: actionSsh,
};
type Schema = typeof attributes;

async function read(
  { path, sudo, wait, ssh }: Input<Schema>,
  context: Context<Schema, RemoteProvider>,
): Promise<Observed<Schema>> {
  try {
    const { host } = await openStatelessSession(ssh, context, { sudo });
    const { bytes, mode, owner, group } = await download(host, path, sudo === true, parseDuration(wait ?? "0") ?? 0);
    return {
      content: isUtf8(bytes) ? bytes.toString() : null,
      content_base64: bytes.toString("base64"),
      sha256: sha256(bytes),
      mode: mode.toString(8).padStart(4, "0"),
      owner,
      group,
    };
  } catch (error) {
    throw failure(error, `Cannot read ${path} on ${blockOf(ssh).host}`, sudo === true);
  }
}

const doc = `Reads a file of up to ${MAX_DOWNLOAD_MIB} MiB from a Unix host over SSH, such as a join token or a kubeconfig.`;

export const fileDataSource = dataSource<Schema, RemoteProvider>({
  doc,
  notes: "The content is stored in state. To avoid that, use the ephemeral resource of the same name.",
  attributes,
  validate: validateSsh,
  read,
});

export const ephemeralFile = ephemeralResource<Schema, RemoteProvider>({
  doc,
  notes:
    "Terraform opens it during the plan if its arguments are known, whatever `depends_on` says. If the same apply makes the file, refer to a value that is unknown until then, such as the `host_key_fingerprint` of a new resource.",
  attributes,
  validate: validateSsh,
  open: async (input, context) => ({ result: await read(input, context) }),
});
