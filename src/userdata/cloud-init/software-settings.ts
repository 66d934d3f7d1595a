// The part of settings.ts that is about installing software.
import {
  anything,
  distinctTexts,
  either,
  flag,
  integer,
  list,
  map,
  mapOf,
  nothing,
  oneOf,
  text,
  withHyphens,
} from "./forms";

const texts = list(text);
const command = either(text, texts);
const mapping = mapOf(anything);
const filled = { filled: true } as const;

const nameAndVersion = either(text, list(text, 2, 2));
const mirror = map(
  { "uri key keyid keyserver": text, "arches search": list(text, 1), search_dns: flag },
  { needs: ["arches"] },
);
const yumRepository = map(
  { "name baseurl metalink mirrorlist": text, enabled: flag },
  { others: either(text, integer, flag), needs: [["baseurl", "metalink", "mirrorlist"]] },
);
const zypperRepository = map({ "id baseurl": text }, { others: anything, needs: ["id", "baseurl"] });
const alpineRepository = map(
  { "version base_url": text, "community_enabled testing_enabled": flag },
  { needs: ["version"] },
);

export const packageSettings = {
  packages: list(either(nameAndVersion, map({ "apt snap": list(nameAndVersion) })), 1),
  "package_update package_upgrade package_reboot_if_required apt_update apt_upgrade apt_reboot_if_required": flag,
  apt: map(
    {
      sources: mapOf(map({ "source filename key keyid keyserver": text, append: flag }, filled)),
      "primary security": list(mirror, 1),
      "proxy http_proxy https_proxy ftp_proxy conf sources_list add_apt_repo_match": text,
      preserve_sources_list: flag,
      disable_suites: distinctTexts(1),
      debconf_selections: mapOf(text, filled),
    },
    filled,
  ),
  apt_pipelining: either(integer, flag, oneOf("os none unchanged")),
  apk_repos: map(
    { alpine_repo: either(alpineRepository, nothing), local_repo_base_url: text, preserve_repositories: flag },
    filled,
  ),
  yum_repos: mapOf(yumRepository, filled),
  yum_repo_dir: text,
  zypper: map({ repos: list(zypperRepository, 1), config: mapping }, { others: anything, ...filled }),
  snap: map(
    {
      commands: either(list(command, 1), mapOf(command, filled)),
      assertions: either(distinctTexts(1), mapOf(text, filled)),
    },
    filled,
  ),
  drivers: map({ nvidia: map({ "license-accepted": flag, version: text }, { needs: ["license-accepted"] }) }),
  "ubuntu_pro ubuntu_advantage": map({
    token: text,
    "enable enable_beta": texts,
    features: map({ disable_auto_attach: flag }),
    config: mapping,
  }),
  rh_subscription: withHyphens(
    map({
      "username password activation_key service_level release_version rhsm_baseurl server_hostname": text,
      org: either(text, integer),
      auto_attach: flag,
      "add_pool enable_repo disable_repo": texts,
    }),
  ),
  spacewalk: map({ "server proxy activation_key": text }),
};

const ansiblePull = map(
  {
    "url playbook_name checkout inventory connection private_key timeout sleep tags skip_tags": text,
    "module_name module_path vault_id vault_password_file ssh_common_args scp_extra_args sftp_extra_args": text,
    playbook_names: texts,
    "accept_host_key verify_commit clean full diff": flag,
  },
  { needs: ["url", ["playbook_names", "playbook_name"]] },
);
const lxdBridge = map(
  {
    mode: oneOf("new existing none"),
    "name domain ipv4_address ipv6_address ipv4_dhcp_first ipv4_dhcp_last": text,
    "mtu ipv4_netmask ipv6_netmask ipv4_dhcp_leases": integer,
    "ipv4_nat ipv6_nat": flag,
  },
  { needs: ["mode"] },
);
const landscapeClient = map(
  { "account_name computer_title registration_key tags url ping_url data_path log_level http_proxy https_proxy": text },
  { others: anything, needs: ["account_name", "computer_title"] },
);

/** Programs that cloud-init installs and sets up. */
export const agentSettings = {
  ansible: map({
    install_method: oneOf("distro pip"),
    "package_name run_user ansible_config": text,
    pull: either(ansiblePull, list(ansiblePull)),
    galaxy: map({ actions: list(texts) }, { needs: ["actions"] }),
    setup_controller: map({
      repositories: list(map({ "path source": text }, { needs: ["path", "source"] })),
      run_ansible: list(mapping),
    }),
  }),
  chef: map(
    {
      "server_url node_name environment validation_name validation_cert validation_key client_key": text,
      "config_path firstboot_path file_backup_path file_cache_path pid_file json_attribs log_level log_location": text,
      "omnibus_url omnibus_version encrypted_data_bag_secret ssl_verify_mode": text,
      omnibus_url_retries: integer,
      "exec force_install show_time": flag,
      install_type: oneOf("packages gems omnibus"),
      chef_license: oneOf("accept accept-silent accept-no-persist"),
      run_list: texts,
      directories: distinctTexts(1),
      initial_attributes: mapping,
    },
    filled,
  ),
  puppet: map({
    "install exec start_service cleanup": flag,
    install_type: oneOf("packages aio"),
    "version package_name collection aio_install_url conf_file ssl_dir csr_attributes_path": text,
    exec_args: texts,
    conf: map({ "main server agent user": mapping, ca_cert: text }),
    csr_attributes: map({ "custom_attributes extension_requests": mapping }),
  }),
  salt_minion: map({ "conf grains": mapping, "pkg_name service_name config_dir pki_dir public_key private_key": text }),
  mcollective: map({ conf: mapOf(either(text, integer, flag)) }),
  landscape: map({ client: landscapeClient }, { needs: ["client"] }),
  lxd: map(
    {
      preseed: text,
      bridge: lxdBridge,
      init: map({
        storage_backend: oneOf("dir zfs lvm btrfs"),
        "storage_pool storage_create_device network_address trust_password": text,
        "storage_create_loop network_port": integer,
      }),
    },
    filled,
  ),
};
