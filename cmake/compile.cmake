# How every target is compiled. In a subproject these settings stay within this folder.

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
else()
    # A parent that names no build type still wants fast kernels.
    add_compile_options($<$<CONFIG:>:-O3>)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Zeros are the default of every struct's later members.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${TILEPROC_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_XOPEN_SOURCE=700>)
include_directories(BEFORE ${PROJECT_SOURCE_DIR})
