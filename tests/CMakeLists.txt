find_package(GTest REQUIRED)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC tileproc GTest::gmock GTest::gtest)
target_compile_definitions(test_support PRIVATE TP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# For the tests of what the library does not export: its objects, after the library itself, so that
# they give only what that lacks. CMake would move a plain `tileproc` to the end of the line.
add_library(test_objects STATIC $<TARGET_OBJECTS:tileproc>)
set_target_properties(test_objects PROPERTIES LINKER_LANGUAGE C)
add_library(test_internals INTERFACE)
target_link_libraries(test_internals INTERFACE
    -Wl,$<TARGET_LINKER_FILE:tileproc> test_objects OpenMP::OpenMP_C m)

# Builds the calling folder's *.cc files into bin/<folder>_test; the arguments are further libraries
# to link. Each program is one CTest test, so that a GPU's driver starts once and not once a case.
function(tileproc_add_tests)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(GLOB sources CONFIGURE_DEPENDS *.cc)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE ${ARGN} test_support GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_test)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
