// What cloud-init 26.2 takes in a cloud-config: the keys, and the form of each one's value.
import {
  anything,
  distinctTexts,
  either,
  flag,
  integer,
  list,
  map,
  mapOf,
  matching,
  nothing,
  number,
  oneOf,
  text,
  withHyphens,
} from "./forms";
import { agentSettings, packageSettings } from "./software-settings";

const texts = list(text);
const someTexts = list(text, 1);
const command = either(text, texts);

export const userSettings = map(
  {
    "name snapuser gecos homedir shell inactive primary_group selinux_user": text,
    "passwd hashed_passwd plain_text_passwd": text,
    "system lock_passwd create_groups no_create_home no_log_init no_user_group ssh_redirect_user": flag,
    "ssh_authorized_keys ssh_import_id doas": someTexts,
    expiredate: matching(/^\d{4}-\d\d-\d\d$/, "a date in quotes"),
    groups: either(text, someTexts, mapOf(nothing)),
    sudo: either(text, list(either(text, nothing)), flag, nothing),
    uid: either(integer, text),
  },
  { needs: [["name", "snapuser"]] },
);
const user = withHyphens(userSettings);
const members = mapOf(either(text, someTexts));
const password = map(
  { "name password": text, type: oneOf("hash text RANDOM") },
  { needs: ["name", ["password", "type"]] },
);

const accounts = {
  user: either(text, user),
  users: either(list(either(text, texts, user)), text, mapOf(anything)),
  groups: either(list(either(text, members)), text, members),
  "password disable_root_opts authkey_hash": text,
  chpasswd: map({
    expire: flag,
    users: list(password),
    list: either(text, list(matching(/.:./, "`name:password`"), 1)),
  }),
  ssh_pwauth: either(flag, text),
  "disable_root allow_public_ssh_keys ssh_deletekeys ssh_quiet_keygen no_ssh_fingerprints": flag,
  ssh_authorized_keys: someTexts,
  ssh_import_id: texts,
  ssh_keys: map({
    "rsa_private rsa_public rsa_certificate ecdsa_private ecdsa_public ecdsa_certificate": text,
    "ed25519_private ed25519_public ed25519_certificate": text,
  }),
  ssh_genkeytypes: list(oneOf("rsa ecdsa ed25519"), 1),
  ssh_publish_hostkeys: map({ enabled: flag, blacklist: texts }),
  "ssh_key_console_blacklist ssh_fp_console_blacklist": distinctTexts(),
  ssh: map({ emit_keys_to_console: flag }, { needs: ["emit_keys_to_console"] }),
};

export const fileSettings = map(
  {
    "path content owner permissions": text,
    source: map({ uri: text, headers: mapOf(text) }, { needs: ["uri"] }),
    encoding: matching(/^(?:(?:gz|gzip)(?:\+b(?:ase)?64)?|b(?:ase)?64|text\/plain)$/, "`b64`, `gzip` or `gz+b64`"),
    "append defer": flag,
  },
  { needs: ["path"] },
);
const size = either(integer, matching(/^\d*\.?\d+[BKMGT]$/, "a size such as `2G`"));
const layout = either(flag, list(either(integer, list(either(integer, text), 2, 2))), oneOf("remove"));
const filesystem = map({
  "device label filesystem replace_fs": text,
  partition: either(oneOf("auto any none"), integer),
  overwrite: flag,
  "cmd extra_opts": command,
});

const storage = {
  write_files: list(fileSettings, 1),
  device_aliases: mapOf(text),
  disk_setup: mapOf(map({ table_type: oneOf("mbr gpt"), layout, overwrite: flag })),
  fs_setup: list(filesystem),
  mounts: list(list(text, 1, 6), 1),
  mount_default_fields: list(either(text, nothing), 6, 6),
  swap: map({ filename: text, size: either(size, oneOf("auto")), maxsize: size }),
  growpart: map({
    mode: either(oneOf("auto growpart gpart off"), flag),
    devices: texts,
    ignore_growroot_disabled: flag,
  }),
  resize_rootfs: either(flag, oneOf("noblock")),
};

const ntp = map({
  enabled: flag,
  ntp_client: text,
  "servers pools peers allow": distinctTexts(),
  config: map({ "confpath check_exe service_name template": text, packages: distinctTexts() }, { filled: true }),
});
const wireguard = map(
  { interfaces: list(map({ "name config_path content": text }), 1), readinessprobe: distinctTexts() },
  { needs: ["interfaces"] },
);
const events = list(oneOf("boot boot-new-instance boot-legacy hotplug"));

const network = {
  "hostname fqdn": text,
  "preserve_hostname prefer_fqdn_over_hostname create_hostname_file manage_resolv_conf disable_ec2_metadata": flag,
  manage_etc_hosts: either(flag, oneOf("localhost template")),
  resolv_conf: map({ "nameservers searchdomains sortlist": list(anything), domain: text, options: mapOf(anything) }),
  ntp: either(ntp, nothing),
  wireguard: either(wireguard, nothing),
  fan: map({ "config config_path": text }, { needs: ["config"] }),
  updates: map({ network: map({ when: events }, { needs: ["when"] }) }),
  "ca_certs ca-certs": withHyphens(map({ trusted: someTexts, remove_defaults: flag }, { filled: true })),
};

const piInterfaces = map({ "i2c spi onewire": flag, serial: either(flag, mapOf(flag)) }, { others: anything });

const system = {
  "timezone locale_configfile": text,
  locale: either(text, flag),
  keyboard: map({ "layout model variant options": text }, { needs: ["layout"] }),
  byobu_by_default: oneOf("enable disable user system enable-user enable-system disable-user disable-system"),
  random_seed: map({
    "file data": text,
    encoding: oneOf("raw b64 base64 gz gzip"),
    command: texts,
    command_required: flag,
  }),
  rsyslog: map({
    configs: list(either(text, map({ "filename content": text }, { needs: ["content"] }))),
    remotes: mapOf(anything),
    "config_dir config_filename check_exe": text,
    service_reload_command: either(texts, oneOf("auto")),
    install_rsyslog: flag,
    packages: distinctTexts(),
  }),
  grub_dpkg: map({
    enabled: flag,
    "grub-pc/install_devices grub-efi/install_devices": text,
    "grub-pc/install_devices_empty": either(flag, text),
  }),
  rpi: map({ enable_usb_gadget: flag, interfaces: piInterfaces }, { others: anything }),
  "grub-dpkg system_info": mapOf(anything),
  autoinstall: map({ version: integer }, { needs: ["version"], others: anything }),
};

const mergeRule = map({ name: oneOf("list dict str"), settings: texts }, { needs: ["name", "settings"] });
const reporter = map(
  {
    type: oneOf("log print webhook hyperv"),
    level: oneOf("DEBUG INFO WARN ERROR FATAL"),
    "endpoint consumer_key consumer_secret token_key token_secret kvp_file_path": text,
    timeout: number,
    retries: integer,
    event_types: texts,
  },
  { needs: ["type"] },
);
const posted = list(oneOf("instance_id hostname fqdn pub_key_rsa pub_key_ecdsa pub_key_ed25519"));

const boot = {
  bootcmd: list(command, 1),
  runcmd: list(either(command, nothing), 1),
  final_message: text,
  phone_home: map({ url: text, post: either(posted, oneOf("all")), tries: integer }, { needs: ["url"] }),
  power_state: map(
    {
      mode: oneOf("reboot poweroff halt"),
      delay: either(integer, matching(/^(?:now|\+?\d+)$/, "`now`")),
      message: text,
      timeout: integer,
      condition: either(flag, text, list(anything)),
    },
    { needs: ["mode"] },
  ),
  output: map({ "all init config final": either(text, list(text, 2, 2), map({ "output error": text })) }),
  reporting: mapOf(reporter),
  vendor_data: map({ enabled: either(flag, text), prefix: either(text, list(either(text, integer))) }),
  "cloud_init_modules cloud_config_modules cloud_final_modules": list(either(text, list(anything))),
  "merge_how merge_type": either(text, list(mergeRule, 1)),
  "launch-index": integer,
  "version migrate": anything,
};

export const cloudConfigSettings = map({
  ...accounts,
  ...storage,
  ...network,
  ...system,
  ...boot,
  ...packageSettings,
  ...agentSettings,
});
