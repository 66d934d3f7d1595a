const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** The top-level keys of cloud-init 26.2. */
export const topLevelKeys = words(`
  allow_public_ssh_keys ansible apk_repos apt apt_pipelining apt_reboot_if_required apt_update apt_upgrade authkey_hash
  autoinstall bootcmd byobu_by_default ca-certs ca_certs chef chpasswd cloud_config_modules cloud_final_modules
  cloud_init_modules create_hostname_file device_aliases disable_ec2_metadata disable_root disable_root_opts disk_setup
  drivers fan final_message fqdn fs_setup groups growpart grub-dpkg grub_dpkg hostname keyboard landscape launch-index
  locale locale_configfile lxd manage_etc_hosts manage_resolv_conf mcollective merge_how merge_type migrate
  mount_default_fields mounts no_ssh_fingerprints ntp output package_reboot_if_required package_update package_upgrade
  packages password phone_home power_state prefer_fqdn_over_hostname preserve_hostname puppet random_seed reporting
  resize_rootfs resolv_conf rh_subscription rpi rsyslog runcmd salt_minion snap spacewalk ssh ssh_authorized_keys
  ssh_deletekeys ssh_fp_console_blacklist ssh_genkeytypes ssh_import_id ssh_key_console_blacklist ssh_keys
  ssh_publish_hostkeys ssh_pwauth ssh_quiet_keygen swap system_info timezone ubuntu_advantage ubuntu_pro updates user
  users vendor_data version wireguard write_files yum_repo_dir yum_repos zypper`);

export const writeFileKeys = words("path content source owner permissions encoding append defer");

export const fileEncodings = words("b64 base64 gz gzip gz+b64 gz+base64 gzip+b64 gzip+base64 text/plain");

/** cloud-init also takes each with hyphens for underscores. */
export const userKeys = words(`
  name doas expiredate gecos groups homedir inactive lock_passwd no_create_home no_log_init no_user_group passwd
  hashed_passwd plain_text_passwd create_groups primary_group selinux_user shell snapuser ssh_authorized_keys
  ssh_import_id ssh_redirect_user system sudo uid`);
