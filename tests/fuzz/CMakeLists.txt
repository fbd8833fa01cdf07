file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
file(GLOB support CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM support ${targets})

# Other builds only compile the targets, which keeps them up to date and shows them to the linter.
if(NOT TILEPROC_FUZZ)
    add_library(fuzz_objects OBJECT ${targets} ${support})
    target_link_libraries(fuzz_objects PRIVATE tileproc)
    return()
endif()

# Targets may call the library's private functions.
set_target_properties(tileproc tileproc_json PROPERTIES C_VISIBILITY_PRESET default)

# No parser reaches the compute kernels, and instrumenting them takes minutes.
get_directory_property(kernel_targets DIRECTORY ${PROJECT_SOURCE_DIR}/kernels BUILDSYSTEM_TARGETS)
foreach(kernels ${kernel_targets})
    target_compile_options(${kernels} PRIVATE -O0 -g0 -fno-sanitize=all -w)
endforeach()

add_library(fuzz_support STATIC ${support})
target_link_libraries(fuzz_support PUBLIC tileproc tileproc_scenes cjson m z)
foreach(source ${targets})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
