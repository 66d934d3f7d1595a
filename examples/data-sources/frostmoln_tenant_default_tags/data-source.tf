data "frostmoln_tenant_default_tags" "tenant" {}

output "cost_centre" {
  value = lookup(data.frostmoln_tenant_default_tags.tenant.tags, "cost-centre", "none")
}
