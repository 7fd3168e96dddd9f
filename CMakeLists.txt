cmake_minimum_required(VERSION 3.22)
project(cuda2ir VERSION 0.1.0 LANGUAGES C CXX)

option(CUDA2IR_RUNTIME_ONLY "Build only cuda2ir-run, which needs no LLVM" OFF)
option(CUDA2IR_TESTS "Build the tests, where their tools are found" ${PROJECT_IS_TOP_LEVEL})
option(CUDA2IR_INSTALL "Install the programs and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(CUDA2IR_WERROR "Treat compiler warnings as errors" OFF)

# First, since a project that includes this one may have modules of the same names.
list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(ProjectSettings)
include(Dependencies)

add_subdirectory(runtime)
if(NOT CUDA2IR_RUNTIME_ONLY)
  add_subdirectory(lib)
  add_subdirectory(tool)
endif()
include(Package)
if(CUDA2IR_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
