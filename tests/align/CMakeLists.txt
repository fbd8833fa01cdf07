tileproc_add_tests(test_internals tileproc_scenes)
target_sources(align_test PRIVATE ../scenes/rendered.cc slopes.c)
