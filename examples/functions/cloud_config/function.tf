output "user_data" {
  value = provider::frostmoln::cloud_config({
    packages = ["nginx"]
    write_files = [{
      path        = "/var/www/html/index.html"
      permissions = "0644"
      content     = "Välkommen\n"
    }]
    runcmd = [["systemctl", "enable", "--now", "nginx"]]
  })
}
