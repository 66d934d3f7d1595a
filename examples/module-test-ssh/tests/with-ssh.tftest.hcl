provider "frostmoln" {
  ssh {
    config_file = "tests/ssh_config"
  }
}

run "create" {
  assert {
    condition     = trimspace(frostmoln_remote_exec.check.stdout) == "Hello from web"
    error_message = "The page did not reach the machine."
  }
}

run "edit" {
  variables {
    greeting = "Welcome"
  }

  assert {
    condition     = trimspace(frostmoln_remote_exec.check.stdout) == "Welcome from web"
    error_message = "The command did not run again after the page changed."
  }
}
