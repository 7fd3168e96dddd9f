# Builds count-loads.so, on its own or with cuda2ir's tests.

cmake_minimum_required(VERSION 3.22)
project(count-loads LANGUAGES C CXX)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# It links nothing: LLVM's symbols come from the program that loads it.
add_library(count-loads MODULE CountLoads.cpp)
target_include_directories(count-loads SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_features(count-loads PRIVATE cxx_std_17)
set_target_properties(count-loads PROPERTIES PREFIX "")
