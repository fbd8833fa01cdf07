tileproc_add_tests(tileproc_scenes OpenMP::OpenMP_C)
