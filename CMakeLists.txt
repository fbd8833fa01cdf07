cmake_minimum_required(VERSION 3.22)
project(tileproc VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Multi-camera stereo tile processor for CUDA and the CPU")

option(TILEPROC_CLI "Build the command-line program" ${PROJECT_IS_TOP_LEVEL})
option(TILEPROC_TESTS "Build the tests, and the program with them" ${PROJECT_IS_TOP_LEVEL})
option(TILEPROC_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(TILEPROC_PYTHON "Build the Python package, which needs cffi" OFF)
option(TILEPROC_WERROR "Treat compiler warnings as errors" OFF)
option(TILEPROC_FUZZ "Build only the fuzz targets, with Clang's libFuzzer and sanitizers" OFF)

include(cmake/compile.cmake)
if(TILEPROC_FUZZ)
    include(cmake/fuzz.cmake)
endif()
include(cmake/cuda.cmake)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

# One library; each folder adds its own sources and dependencies to it.
add_library(tileproc SHARED)
add_library(tileproc::tileproc ALIAS tileproc)
set_target_properties(tileproc PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(tileproc PRIVATE OpenMP::OpenMP_C Threads::Threads m)
add_subdirectory(kernels)
add_subdirectory(tileproc)
add_subdirectory(calib)
add_subdirectory(io)

if(TILEPROC_CLI OR TILEPROC_TESTS)
    add_subdirectory(scenes)
    add_subdirectory(app)
endif()

if(TILEPROC_PYTHON)
    add_subdirectory(tools/python)
endif()

if(TILEPROC_TESTS)
    enable_language(CXX)
    enable_testing()
    add_subdirectory(tests)
endif()

if(TILEPROC_FUZZ)
    add_subdirectory(scenes)
    add_subdirectory(tests/fuzz)
endif()

if(TILEPROC_INSTALL)
    include(cmake/install.cmake)
endif()
