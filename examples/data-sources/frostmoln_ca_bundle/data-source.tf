data "frostmoln_ca_bundle" "platform" {}

# Give this to clients, as sslrootcert for PostgreSQL.
output "root_certificates" {
  value = data.frostmoln_ca_bundle.platform.pem
}
