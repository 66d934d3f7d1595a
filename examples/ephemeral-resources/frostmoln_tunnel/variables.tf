variable "host" {
  type = string
}

variable "host_key" {
  type = string
}

variable "database" {
  type = object({ host = string, port = number })
}
