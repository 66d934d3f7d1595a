import { boolean, bytes, type FieldOptions, integer, list, object, string, type ValueOf } from "../ignition/fields";

const sugar = { write: "never" } as const;
const always = string({ write: "always" });
const strings = list(string());
const options = list(string(), { appendOnly: true });
const byName = { key: ["name"] };

/** `since` is for the fields that configs and certificates got later than files. */
const resource = (late?: FieldOptions) =>
  object({
    compression: string(late),
    http_headers: list(object({ name: always, value: string() }), { since: 1, ...byName, removesWithout: "value" }),
    source: string(),
    verification: object({ hash: string() }),
    inline: bytes({ ...late, ...sugar }),
    local: string({ since: 1, ...sugar }),
  });
const contents = resource();
const reference = resource({ since: 1 });
const references = list(reference, { key: ["source"] });

const ignition = object({
  config: object({ merge: references, replace: reference }),
  proxy: object({ http_proxy: string(), https_proxy: string(), no_proxy: strings }, { since: 1 }),
  security: object({ tls: object({ certificate_authorities: references }) }),
  timeouts: object({ http_response_headers: integer(), http_total: integer() }),
  version: string({ derived: true }),
});

const group = object({
  gid: integer(),
  name: always,
  password_hash: string(),
  should_exist: boolean({ since: 2 }),
  system: boolean(),
});

const user = object({
  gecos: string(),
  groups: strings,
  home_dir: string(),
  name: always,
  no_create_home: boolean(),
  no_log_init: boolean(),
  no_user_group: boolean(),
  password_hash: string(),
  primary_group: string(),
  ssh_authorized_keys: strings,
  shell: string(),
  should_exist: boolean({ since: 2 }),
  system: boolean(),
  uid: integer(),
  ssh_authorized_keys_local: list(string(), { since: 5, appendOnly: true, ...sugar }),
});

const account = { id: integer(), name: string() };
const owner = object(account);
const node = { group: owner, overwrite: boolean(), path: always, user: owner };
const byPath = { key: ["path"], sharesKeys: true } as const;
const file = object({ ...node, append: list(contents, { appendOnly: true }), contents, mode: integer() });
const link = object({ ...node, hard: boolean(), target: string() });

const tree = object({
  local: string(),
  path: string(),
  user: object(account, { since: 7 }),
  group: object(account, { since: 7 }),
  file_mode: integer({ since: 7 }),
  dir_mode: integer({ since: 7 }),
});

const partition = object({
  guid: string(),
  label: string(),
  number: integer({ write: "nonzero" }),
  resize: boolean({ since: 2 }),
  should_exist: boolean(),
  size_mib: integer({ json: "sizeMiB" }),
  start_mib: integer({ json: "startMiB" }),
  type_guid: string(),
  wipe_partition_entry: boolean(),
});

const disk = object({
  device: always,
  partitions: list(partition, { key: ["number", "label"] }),
  wipe_table: boolean(),
});

const filesystem = object({
  device: always,
  format: string(),
  label: string(),
  mount_options: list(string(), { since: 1, appendOnly: true }),
  options,
  path: string(),
  uuid: string(),
  wipe_filesystem: boolean(),
  with_mount_unit: boolean({ since: 1, ...sugar }),
});

const server = { advertisement: string({ since: 5 }), thumbprint: string(), url: string({ write: "nonzero" }) };
const unlocking = { tang: list(object(server), { key: ["url"] }), threshold: integer(), tpm2: boolean() };
const cex = object({ enabled: boolean() }, { since: 6 });

const luks = object({
  cex,
  clevis: object({ custom: object({ config: string(), needs_network: boolean(), pin: string() }), ...unlocking }),
  device: string(),
  discard: boolean({ since: 5 }),
  key_file: contents,
  label: string(),
  name: always,
  open_options: list(string(), { since: 5 }),
  options,
  uuid: string(),
  wipe_volume: boolean(),
});

const storage = object({
  directories: list(object({ ...node, mode: integer() }), byPath),
  disks: list(disk, { key: ["device"] }),
  files: list(file, byPath),
  filesystems: list(filesystem, { key: ["device"] }),
  links: list(link, byPath),
  luks: list(luks, { since: 2, ...byName }),
  raid: list(object({ devices: strings, level: string(), name: always, options, spares: integer() }), byName),
  trees: list(tree, { since: 1, appendOnly: true, ...sugar }),
});

const contentsLocal = string({ since: 5, ...sugar });
const unit = object({
  contents: string(),
  dropins: list(object({ contents: string(), name: always, contents_local: contentsLocal }), byName),
  enabled: boolean(),
  mask: boolean(),
  name: always,
  contents_local: contentsLocal,
});

const bootDevice = {
  layout: string(),
  luks: object({ ...unlocking, discard: boolean({ since: 5 }), device: string({ since: 6 }), cex }),
  mirror: object({ devices: strings }),
};

const grubUser = object({ name: string(), password_hash: string() });

export const butaneSchema = object({
  variant: string(sugar),
  version: string(sugar),
  ignition,
  kernel_arguments: object(
    { should_exist: list(string(), { sharesKeys: true }), should_not_exist: list(string(), { sharesKeys: true }) },
    { since: 4 },
  ),
  passwd: object({ groups: list(group, byName), users: list(user, byName) }),
  storage,
  systemd: object({ units: list(unit, byName) }),
  boot_device: object(bootDevice, { since: 3, fcosOnly: true, ...sugar }),
  grub: object({ users: list(grubUser, { appendOnly: true }) }, { since: 5, fcosOnly: true, ...sugar }),
});

export type Config = ValueOf<typeof butaneSchema>;
export type Resource = ValueOf<typeof contents>;
export type File = ValueOf<typeof file>;
export type Link = ValueOf<typeof link>;
export type Disk = ValueOf<typeof disk>;
export type Partition = ValueOf<typeof partition>;
export type Filesystem = ValueOf<typeof filesystem>;
export type Luks = ValueOf<typeof luks>;
export type Unit = ValueOf<typeof unit>;

export function configReferences({ ignition }: Config): Resource[] {
  const { merge = [], replace } = ignition?.config ?? {};
  return replace ? [...merge, replace] : merge;
}

/** Everything in a document that has a source. */
export function* resourcesOf(config: Config): Generator<Resource> {
  yield* configReferences(config);
  yield* config.ignition?.security?.tls?.certificate_authorities ?? [];
  for (const { contents, append } of config.storage?.files ?? []) {
    if (contents) yield contents;
    if (append) yield* append;
  }
  for (const { key_file } of config.storage?.luks ?? []) if (key_file) yield key_file;
}
