target_sources(tileproc PRIVATE cpu/backend.c cpu/fft.c cpu/walk.c)

find_package(PkgConfig REQUIRED)
pkg_check_modules(KISSFFT REQUIRED IMPORTED_TARGET GLOBAL kissfft-float)
target_link_libraries(tileproc PRIVATE PkgConfig::KISSFFT)

file(GLOB templates CONFIGURE_DEPENDS cpu/*_tmpl.c)
# The search gives the same bits on every back end; see math/search/planes.h.
set_source_files_properties(cpu/search_tmpl.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(cuda/search.cu TARGET_DIRECTORY tileproc
                            PROPERTIES COMPILE_OPTIONS -fmad=false)
# A fused multiply-add would move samples at a chip's edge; see math/taps.h. Traps would keep
# floor() from being vectorised.
set_source_files_properties(cpu/taps_tmpl.c
                            PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")
# Amplitudes need no last bit.
set_source_files_properties(cuda/chips.cu TARGET_DIRECTORY tileproc
                            PROPERTIES COMPILE_OPTIONS "-prec-sqrt=false")

function(add_instruction_set isa lanes)
    add_library(tileproc_${isa} OBJECT ${templates})
    target_compile_definitions(tileproc_${isa} PRIVATE TP_ISA=${isa} TP_LANES=${lanes})
    target_compile_options(tileproc_${isa} PRIVATE -ffp-contract=fast -fno-math-errno ${ARGN})
    target_link_libraries(tileproc_${isa} PRIVATE OpenMP::OpenMP_C)
    target_sources(tileproc PRIVATE $<TARGET_OBJECTS:tileproc_${isa}>)
endfunction()

add_instruction_set(scalar 1 -fno-tree-vectorize -fno-tree-slp-vectorize)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_instruction_set(baseline 4)
    add_instruction_set(avx2 8 -mavx2 -mfma)
    add_instruction_set(avx512 16 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma
                        -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    add_instruction_set(baseline 4)
else()
    add_instruction_set(baseline 1)
endif()

if(TILEPROC_CUDA)
    file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.c)
    target_sources(tileproc PRIVATE ${cuda_sources})
    target_include_directories(tileproc SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    # Denormals flush to zero, which makes each special function a single instruction.
    target_compile_options(tileproc PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-ftz=true>)
else()
    target_sources(tileproc PRIVATE no_cuda.c)
endif()
