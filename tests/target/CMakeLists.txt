tileproc_add_tests(test_internals)
target_sources(target_test PRIVATE slopes.c)
