if(TILEPROC_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    add_test(NAME python COMMAND Python::Interpreter -m pytest -p no:cacheprovider -rfEp
                                 ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(python PROPERTIES ENVIRONMENT
        "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TILEPROC_PROGRAM=$<TARGET_FILE:tileproc_cli>")
endif()
