resource "frostmoln_gateway" "main" {
  vpc_id = frostmoln_vpc.main.id
  mode   = "public_ip"

  # Without this in state, the gateway is never removed.
  acknowledge_connectivity_loss = true
}
