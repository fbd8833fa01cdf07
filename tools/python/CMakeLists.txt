# The Python package. PYTHONPATH=BUILD/python imports it in place, and a wheel installs it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

set(package ${PROJECT_BINARY_DIR}/python/tileproc)
file(MAKE_DIRECTORY ${package})
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tileproc CONFIGURE_DEPENDS tileproc/*.py)
foreach(source ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tileproc/${source} ${package}/${source} SYMBOLIC)
endforeach()

set(includes tileproc/include calib/include io/include)
list(TRANSFORM includes PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM includes APPEND /*.h OUTPUT_VARIABLE patterns)
list(TRANSFORM includes PREPEND -I)
file(GLOB_RECURSE headers ${patterns})
add_custom_command(OUTPUT ${package}/_api.py
    COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${package}/_api.py
            ${CMAKE_C_COMPILER} ${includes}
    COMMAND ${CMAKE_COMMAND} -E touch ${package}/_api.py
    DEPENDS declare.py ${headers} VERBATIM)
add_custom_target(tileproc_python ALL
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:tileproc> ${package}/libtileproc.so
    DEPENDS tileproc ${package}/_api.py VERBATIM)

if(SKBUILD)
    install(FILES ${package}/_api.py DESTINATION tileproc)
    install(PROGRAMS $<TARGET_FILE:tileproc> DESTINATION tileproc RENAME libtileproc.so)
endif()
