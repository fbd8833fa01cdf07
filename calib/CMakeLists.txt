file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(tileproc PRIVATE ${sources})
target_include_directories(tileproc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# Error codes and traps would keep the edges' model from being vectorised.
set_source_files_properties(kernels/edges.c TARGET_DIRECTORY tileproc
                            PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
