resource "frostmoln_scale_group" "workers" {
  name               = "workers"
  launch_template_id = frostmoln_launch_template.worker.id
  subnet_ids         = [frostmoln_subnet.app.id]
  min_size           = 1
  max_size           = 4
  desired_capacity   = 2
}
