resource "frostmoln_image" "appliance" {
  name             = "appliance"
  source_file      = "${path.module}/appliance.qcow2"
  source_file_hash = filesha256("${path.module}/appliance.qcow2")
  disk_format      = "qcow2"
  os_distro        = "debian"
  default_user     = "admin"

  # The platform does not delete an image while instances launched from it exist.
  lifecycle {
    create_before_destroy = true
  }
}
