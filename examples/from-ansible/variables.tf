variable "servers" {
  description = "The inventory, by name."
  type        = map(object({ host = string, port = optional(number) }))
}

variable "release" {
  type    = string
  default = "v1"
}

variable "user" {
  type    = string
  default = "ubuntu"
}

variable "private_key_path" {
  type    = string
  default = "~/.ssh/id_ed25519"
}
