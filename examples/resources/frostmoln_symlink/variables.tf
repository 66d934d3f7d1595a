variable "host" {
  type = string
}

variable "port" {
  type    = number
  default = 22
}

variable "user" {
  type    = string
  default = "ubuntu"
}

variable "private_key_path" {
  type    = string
  default = "~/.ssh/id_ed25519"
}
