# The benchmark's checks, apart from the program, so that they can be shown wrong results.
tileproc_add_tests(tileproc_scenes OpenMP::OpenMP_C m)
foreach(part measure scene stage_checks)
    target_sources(bench_test PRIVATE ${PROJECT_SOURCE_DIR}/app/bench_${part}.c)
endforeach()
