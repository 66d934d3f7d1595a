data "frostmoln_tenant_quotas" "tenant" {}

output "vcpu_limit" {
  value = data.frostmoln_tenant_quotas.tenant.quotas["vcpu"].limit
}
