# Finds what the build needs. `./dev` installs whatever is missing here.

find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

# Only headers are needed: the driver is opened at run time.
find_program(CUDA2IR_PTXAS ptxas
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME PATH_SUFFIXES bin
  PATHS /usr/local/cuda /opt/cuda REQUIRED)
file(REAL_PATH ${CUDA2IR_PTXAS} ptxas)
cmake_path(GET ptxas PARENT_PATH toolkit_bin)
cmake_path(GET toolkit_bin PARENT_PATH CUDA2IR_TOOLKIT)
find_path(CUDA2IR_CUDA_INCLUDE cuda.h HINTS ${CUDA2IR_TOOLKIT}
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include REQUIRED)
add_library(cuda2ir-cuda-headers INTERFACE)
target_include_directories(cuda2ir-cuda-headers SYSTEM INTERFACE ${CUDA2IR_CUDA_INCLUDE})

if(CUDA2IR_RUNTIME_ONLY)
  return()
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(LLVM_ENABLE_ASSERTIONS)
  message(FATAL_ERROR
    "The LLVM in ${LLVM_DIR} was built with assertions, and cuda2ir needs one without. "
    "To accept what nvcc accepts, it turns some of Clang's errors into warnings, which "
    "Clang asserts against; see lib/Frontend/Internals/Internals.h. Set LLVM_DIR to an "
    "LLVM built with LLVM_ENABLE_ASSERTIONS=OFF, as the released packages are.")
endif()
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_DIR}/../clang ${LLVM_LIBRARY_DIR}/cmake/clang)
include(LinkLlvm)

# Only its headers, so that the program needs no further shared library.
find_path(CUDA2IR_TOML_HEADERS toml++/toml.h REQUIRED)
