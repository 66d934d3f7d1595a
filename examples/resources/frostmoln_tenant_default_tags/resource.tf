resource "frostmoln_tenant_default_tags" "tenant" {
  tags = { cost-centre = "retail" }
}
