# A volume serves one machine at a time, so a worker is destroyed before its successor is made.
# Each has an image of its own, so that one apply replaces one worker.

variable "worker_images" {
  description = "The image of each worker, by its name."
  type        = map(string)
}

variable "stopped_workers" {
  description = "Names of the workers that are switched off."
  type        = set(string)
  default     = []
}

resource "frostmoln_instance" "worker" {
  for_each        = var.worker_images
  name            = "worker-${each.key}"
  flavor_id       = "gp1.small"
  image_id        = each.value
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.main.id
  security_groups = [frostmoln_security_group.machines.id]
  ssh_key_names   = [frostmoln_ssh_key.admin.name]
  power_state     = contains(var.stopped_workers, each.key) ? "stopped" : "running"
}

resource "frostmoln_volume" "data" {
  for_each = var.worker_images
  name     = "worker-${each.key}"
  size_gb  = 50
}

resource "frostmoln_volume_attachment" "data" {
  for_each    = var.worker_images
  volume_id   = frostmoln_volume.data[each.key].id
  instance_id = frostmoln_instance.worker[each.key].id
}
