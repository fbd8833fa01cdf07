find_package(EXPAT REQUIRED)
# Debian's libyaml has no CMake package.
find_library(YAML_LIBRARY yaml REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(tileproc PRIVATE ${sources})
target_include_directories(tileproc SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
target_link_libraries(tileproc PRIVATE ${EXPAT_LIBRARIES} ${YAML_LIBRARY})
