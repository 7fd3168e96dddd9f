# An application that knows nothing of cuda2ir.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX CUDA)
add_executable(app main.cu twice.cu)
