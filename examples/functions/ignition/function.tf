variable "token" {
  type      = string
  sensitive = true
  default   = "example-token"
}

locals {
  # Give this to user_data_wo, and the token is stored nowhere.
  user_data = provider::frostmoln::ignition(<<-EOT
    variant: flatcar
    version: 1.1.0
    storage:
      files:
        - path: /etc/agent/token
          mode: 0600
          contents:
            inline: !!binary ${base64encode(var.token)}
  EOT
  )
}
