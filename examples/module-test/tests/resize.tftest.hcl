run "create" {
  assert {
    condition     = frostmoln_instance.web.status == "ACTIVE"
    error_message = "The instance does not run."
  }
}

run "resize" {
  variables {
    flavor = "gp1.medium"
  }

  assert {
    condition     = output.id == run.create.id
    error_message = "A new flavor replaced the instance."
  }
}
