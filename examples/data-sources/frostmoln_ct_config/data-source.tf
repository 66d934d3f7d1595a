locals {
  script = <<-EOT
    #!/bin/sh
    echo "ready at $(date)" > /var/log/ready
  EOT
}

data "frostmoln_ct_config" "worker" {
  strict = true

  # indent() takes the indentation that the placeholder has once the heredoc's own is removed.
  content = <<-EOT
    variant: flatcar
    version: 1.1.0
    storage:
      files:
        - path: /opt/bin/ready
          mode: 0755
          contents:
            inline: |
              ${indent(10, local.script)}
    systemd:
      units:
        - name: ready.service
          enabled: true
          contents: |
            [Service]
            Type=oneshot
            ExecStart=/opt/bin/ready
            [Install]
            WantedBy=multi-user.target
  EOT

  snippets = [
    yamlencode({
      variant = "flatcar"
      version = "1.1.0"
      passwd  = { users = [{ name = "core", ssh_authorized_keys = ["ssh-ed25519 AAAA... ops@example.com"] }] }
    }),
  ]
}

output "user_data" {
  value     = data.frostmoln_ct_config.worker.rendered
  sensitive = true
}
