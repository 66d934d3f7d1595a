data "frostmoln_cloudinit_config" "web" {
  part {
    content_type = "text/cloud-config"
    content      = yamlencode({ packages = ["curl"], timezone = "Europe/Stockholm" })
  }

  part {
    content = <<-EOT
      #cloud-config
      packages: [nginx]
    EOT
  }

  part {
    filename = "welcome.sh"
    content  = <<-EOT
      #!/bin/sh
      echo "Välkommen" > /var/www/html/index.html
    EOT
  }
}

# One #cloud-config document that installs both packages and then runs the script.
output "user_data" {
  value     = data.frostmoln_cloudinit_config.web.rendered
  sensitive = true
}
