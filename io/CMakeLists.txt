find_package(cJSON REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

# The strict JSON reader is not exported from the library, so whoever else needs it links this.
set(json_sources input.c json.c json_value.c)
add_library(tileproc_json OBJECT ${json_sources})
target_include_directories(tileproc_json PRIVATE ${PROJECT_SOURCE_DIR}/tileproc/include
                                                 ${PROJECT_SOURCE_DIR}/calib/include)
target_link_libraries(tileproc_json PUBLIC cjson m)

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${json_sources})
target_sources(tileproc PRIVATE ${sources})
target_include_directories(tileproc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tileproc PRIVATE tileproc_json PNG::PNG TIFF::TIFF ${ISAL_LIBRARY})
target_link_libraries(tileproc PRIVATE JPEG::JPEG ${EXIF_LIBRARY})
add_subdirectory(import)
add_subdirectory(report)
