override_resource {
  target = frostmoln_file.page
}

override_resource {
  target = frostmoln_remote_exec.check
}

run "content" {
  assert {
    condition     = frostmoln_file.page.content == "Hello from web"
    error_message = "The page has the wrong text."
  }
}
