tileproc_add_tests()
