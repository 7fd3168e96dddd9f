cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
# A module of the parent's must not pass for cuda2ir's of the same name.
file(WRITE ${PROJECT_BINARY_DIR}/modules/Dependencies.cmake "message(FATAL_ERROR \"not cuda2ir's\")")
list(APPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/modules)

include(FetchContent)
FetchContent_Declare(cuda2ir GIT_REPOSITORY ${URL} GIT_TAG release)
FetchContent_MakeAvailable(cuda2ir)

set(source ${cuda2ir_SOURCE_DIR}/samples/vector_add.cu)
cuda2ir_translate(kernels SOURCES ${source} EMIT ptx)
enable_testing()
cuda2ir_add_check(check SOURCES ${source})
cuda2ir_add_validation(validation SOURCE ${source})
