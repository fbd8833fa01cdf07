# A build of the fuzz targets alone: instrumented, and for the CPU.

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "TILEPROC_FUZZ needs Clang, found ${CMAKE_C_COMPILER_ID}")
endif()
foreach(part CUDA CLI TESTS INSTALL)
    set(TILEPROC_${part} OFF CACHE BOOL "Off, for TILEPROC_FUZZ" FORCE)
endforeach()

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(-gline-tables-only -fno-omit-frame-pointer -fsanitize=fuzzer-no-link
                    ${sanitizers})
# Instrumented loops do not vectorise, whatever their pragmas ask.
add_compile_options(-Wno-pass-failed)
add_link_options(${sanitizers})
