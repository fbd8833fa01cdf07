# The benchmark's checks, apart from the program, so that they can be shown wrong results.
tileproc_add_tests(tileproc_scenes OpenMP::OpenMP_C m)
foreach(part bench/depth_checks bench/measure bench/scene bench/stage_checks eval/score
        run/value_map)
    target_sources(bench_test PRIVATE ${PROJECT_SOURCE_DIR}/app/${part}.c)
endforeach()
