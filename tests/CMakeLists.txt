find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_CXX_STANDARD 17)

# One test program a folder; support/ is shared by all of them.
file(GLOB support CONFIGURE_DEPENDS support/*.cc)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
