resource "frostmoln_iam_policy" "read_instances" {
  name = "read-instances"
  document = jsonencode({
    schemaVersion = "1"
    rules = [{
      access     = "allow"
      operations = ["compute:instances:read"]
      targets    = ["*"]
    }]
  })
}
