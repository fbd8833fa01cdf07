tileproc_add_tests()
add_dependencies(cli_test tileproc_cli)
