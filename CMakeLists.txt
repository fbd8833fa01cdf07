cmake_minimum_required(VERSION 3.22)
project(tileproc VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Multi-camera stereo tile processor for CUDA and the CPU")

include(CheckLanguage)
include(GNUInstallDirs)

check_language(CUDA)
string(COMPARE NOTEQUAL "${CMAKE_CUDA_COMPILER}" "NOTFOUND" tileproc_has_nvcc)
option(TILEPROC_CUDA "Build the CUDA back end" ${tileproc_has_nvcc})
option(TILEPROC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILEPROC_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(tileproc_warnings -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${TILEPROC_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${tileproc_warnings}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_XOPEN_SOURCE=700>)
include_directories(${PROJECT_SOURCE_DIR})

find_package(OpenMP REQUIRED COMPONENTS C)
if(TILEPROC_CUDA)
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPU architectures to compile for")
    enable_language(CUDA)
endif()

# One library; each folder adds its own sources and dependencies to it.
add_library(tileproc SHARED)
add_library(tileproc::tileproc ALIAS tileproc)
set_target_properties(tileproc PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(tileproc PRIVATE OpenMP::OpenMP_C m)

foreach(folder kernels tileproc io scenes app)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()

if(TILEPROC_TESTS)
    enable_language(CXX)
    enable_testing()
    add_subdirectory(tests)
endif()
