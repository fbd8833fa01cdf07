# Defines TILEPROC_CUDA, on by default where the toolkit can build the back end, and enables CUDA.

find_program(TILEPROC_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
             PATHS /usr/local/cuda/bin DOC "The CUDA compiler")

if(NOT DEFINED TILEPROC_CUDA AND TILEPROC_NVCC)
    # Fails if the toolkit does not support the host's compiler.
    set(host_compiler ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX} g++)
    list(GET host_compiler 0 host_compiler)
    execute_process(COMMAND ${TILEPROC_NVCC} -ccbin ${host_compiler} -arch=sm_90 -x cu -c /dev/null
                            -o ${PROJECT_BINARY_DIR}/nvcc_probe.o
                    RESULT_VARIABLE probe_status ERROR_VARIABLE probe_message)
    execute_process(COMMAND ${TILEPROC_NVCC} --version OUTPUT_VARIABLE nvcc_version)
    if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 13)
        # CUDA 12.0 does not finish optimising search.cu, and fails the tests with less optimising.
        message(WARNING "${TILEPROC_NVCC} is older than CUDA 13, so only the CPU back end is built")
    elseif(probe_status EQUAL 0)
        set(nvcc_works ON)
    else()
        message(WARNING "${TILEPROC_NVCC} cannot compile for sm_90, so only the CPU back end is "
                        "built:\n${probe_message}")
    endif()
endif()
option(TILEPROC_CUDA "Build the CUDA back end" ${nvcc_works})
message(STATUS "tileproc: TILEPROC_CUDA is ${TILEPROC_CUDA}")

if(TILEPROC_CUDA)
    if(TILEPROC_NVCC AND NOT CMAKE_CUDA_COMPILER)
        set(CMAKE_CUDA_COMPILER ${TILEPROC_NVCC})
    endif()
    # A parent project's architectures may be too old for the tensor-core kernels.
    if(NOT PROJECT_IS_TOP_LEVEL OR NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
        set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
    endif()
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
    enable_language(CUDA)
    set(warnings -Xcompiler=-Wall,-Wextra $<$<BOOL:${TILEPROC_WERROR}>:-Werror=all-warnings>)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${warnings}>")
endif()
