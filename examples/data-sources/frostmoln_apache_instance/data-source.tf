data "frostmoln_apache_instance" "blog" {
  id = frostmoln_apache_instance.blog.id
}
