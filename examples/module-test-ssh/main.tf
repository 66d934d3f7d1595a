# A module with SSH resources. See docs/guides/testing-modules.md for how its tests work.

variable "greeting" {
  type    = string
  default = "Hello"
}

data "frostmoln_image" "ubuntu" {
  name = "ubuntu-24.04"
}

resource "frostmoln_instance" "web" {
  name      = "web"
  flavor_id = "gp1.small"
  image_id  = data.frostmoln_image.ubuntu.id
}

resource "frostmoln_file" "page" {
  content     = "${var.greeting} from ${frostmoln_instance.web.name}"
  destination = "site/index.html"

  ssh {
    host    = frostmoln_instance.web.private_ip
    host_id = frostmoln_instance.web.id
  }
}

resource "frostmoln_remote_exec" "check" {
  inline   = ["cat site/index.html"]
  triggers = { page = frostmoln_file.page.revision }

  ssh {
    host    = frostmoln_instance.web.private_ip
    host_id = frostmoln_instance.web.id
  }
}
