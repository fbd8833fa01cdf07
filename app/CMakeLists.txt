find_package(cJSON REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tileproc_cli ${sources})
set_target_properties(tileproc_cli PROPERTIES OUTPUT_NAME tileproc)
target_link_libraries(tileproc_cli PRIVATE
    $<TARGET_NAME_IF_EXISTS:tileproc_scenes> tileproc cjson OpenMP::OpenMP_C m)
