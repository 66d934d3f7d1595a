data "frostmoln_iam_policy_document" "from_office" {
  rule {
    name       = "compute-from-the-office"
    access     = "allow"
    operations = ["compute:*"]
    targets    = ["*"]

    constraint {
      operator = "ipInRange"
      key      = "frn:sourceIp"
      values   = ["192.0.2.0/24"]
    }
  }
}

output "document" {
  value = data.frostmoln_iam_policy_document.from_office.json
}
