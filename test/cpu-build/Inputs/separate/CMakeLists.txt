cmake_minimum_required(VERSION 3.22)
project(separate LANGUAGES CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_CUDA_STANDARD 17)

add_library(parts STATIC functions.cu variables.cu)
add_executable(app main.cu)
target_link_libraries(app PRIVATE parts)
