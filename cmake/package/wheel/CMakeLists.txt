# For `./dev wheel`, which packs the programs in CUDA2IR_BUILD and compiles nothing.

cmake_minimum_required(VERSION 3.22)
project(cuda2ir-wheel NONE)
install(SCRIPT ${CUDA2IR_BUILD}/cmake_install.cmake)
