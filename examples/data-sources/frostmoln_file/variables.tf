variable "host" {
  type = string
}

variable "host_key" {
  type = string
}
