resource "frostmoln_ssh_key" "deploy" {
  name       = "deploy"
  public_key = file("${path.module}/deploy.pub")
}
