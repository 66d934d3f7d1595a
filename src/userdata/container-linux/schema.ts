import { boolean, bytes, integer, list, object, type Shape, string, type ValueOf } from "../ignition/fields";

const sugar = { write: "never" } as const;
const whenGiven = { write: "set" } as const;
const text = string({ write: "nonzero" });
const count = integer({ write: "nonzero" });
const flag = boolean({ write: "nonzero" });
const always = string({ write: "always" });
/** Snippets only ever add to a list. */
const all = <F extends Shape>(item: F) => list<ValueOf<F>>(item, { appendOnly: true });
const strings = all(string());

const hash = object({ function: string(), sum: string() }, sugar);
const verification = object({ hash, digest: string({ derived: true, json: "hash" }) });
const referenceFields = { source: always, verification };
const reference = object(referenceFields);

const ignition = object({
  config: object({ append: all(reference), replace: object(referenceFields, whenGiven) }),
  security: object({ tls: object({ certificate_authorities: all(reference) }) }),
  timeouts: object({ http_response_headers: integer(), http_total: integer() }),
  version: string({ derived: true }),
});

const dropins = all(object({ contents: text, name: always }));

const creation = object(
  {
    gecos: text,
    groups: strings,
    home_dir: text,
    no_create_home: flag,
    no_log_init: flag,
    no_user_group: flag,
    primary_group: text,
    shell: text,
    system: flag,
    uid: integer(),
  },
  whenGiven,
);

const user = object({
  create: creation,
  gecos: text,
  groups: strings,
  home_dir: text,
  name: always,
  no_create_home: flag,
  no_log_init: flag,
  no_user_group: flag,
  password_hash: string(),
  primary_group: text,
  ssh_authorized_keys: strings,
  shell: text,
  system: flag,
  uid: integer(),
});

const owner = object({ id: integer(), name: text }, whenGiven);
const node = { filesystem: always, group: owner, overwrite: boolean(), path: always, user: owner };
const mode = integer({ write: "always" });

const contents = object({
  inline: bytes(sugar),
  local: string(sugar),
  remote: object({ url: string(), compression: string(), verification }, sugar),
  compression: string({ derived: true, write: "nonzero" }),
  source: string({ derived: true }),
  verification: { ...verification, derived: true },
});

const partition = object({
  guid: text,
  label: string(),
  number: count,
  size: string(sugar),
  start: string(sugar),
  size_mib: integer({ derived: true, json: "sizeMiB" }),
  start_mib: integer({ derived: true, json: "startMiB" }),
  type_guid: text,
});

const mount = object(
  {
    create: object({ force: flag, options: strings }, whenGiven),
    device: always,
    format: always,
    label: string(),
    options: strings,
    uuid: string(),
    wipe_filesystem: flag,
  },
  whenGiven,
);

const file = object({ ...node, append: flag, contents, mode });
const devices = list(string(), { appendOnly: true, write: "always" });

const storage = object({
  directories: all(object({ ...node, mode })),
  disks: all(object({ device: always, partitions: all(partition), wipe_table: flag })),
  files: all(file),
  filesystems: all(object({ mount, name: text, path: string() })),
  links: all(object({ ...node, hard: flag, target: always })),
  raid: all(object({ devices, level: always, name: always, options: strings, spares: count })),
});

const locksmith = object(
  {
    reboot_strategy: string(),
    window_start: string(),
    window_length: string(),
    group: string(),
    etcd_endpoints: string(),
    etcd_cafile: string(),
    etcd_certfile: string(),
    etcd_keyfile: string(),
  },
  sugar,
);

export const legacySchema = object({
  version: integer(sugar),
  ignition,
  networkd: object({ units: all(object({ contents: text, dropins, name: always })) }),
  passwd: object({
    groups: all(object({ gid: integer(), name: always, password_hash: text, system: flag })),
    users: all(user),
  }),
  storage,
  systemd: object({
    units: all(object({ contents: text, dropins, enable: flag, enabled: boolean(), mask: flag, name: always })),
  }),
  docker: object({ flags: strings }, sugar),
  // Known only so that they are refused by name.
  etcd: object({}, sugar),
  flannel: object({}, sugar),
  update: object({ group: string(), server: string() }, sugar),
  locksmith,
});

export type Config = ValueOf<typeof legacySchema>;
export type File = ValueOf<typeof file>;
export type Partition = ValueOf<typeof partition>;
export type Reference = ValueOf<typeof reference>;
export type Locksmith = ValueOf<typeof locksmith>;
export type Creation = ValueOf<typeof creation>;

export function referencesOf({ ignition }: Config): Reference[] {
  const { append = [], replace } = ignition?.config ?? {};
  return [...append, ...(replace ? [replace] : []), ...(ignition?.security?.tls?.certificate_authorities ?? [])];
}
