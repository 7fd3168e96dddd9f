# A program that carries its kernel as PTX and loads it through the driver API.
#
#   cmake -B build -DCMAKE_PREFIX_PATH=<cuda2ir's build folder or installation>
#   cmake --build build && ctest --test-dir build && build/scale
#
# Add -DCUDAToolkit_ROOT=<the toolkit that `cuda2ir doctor` shows> if nvcc is not on PATH.

cmake_minimum_required(VERSION 3.22)
project(scale LANGUAGES CXX)

find_package(cuda2ir 0.1 REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(scale Main.cpp)
target_include_directories(scale PRIVATE include)
target_compile_definitions(scale PRIVATE FACTOR=3)
target_compile_features(scale PRIVATE cxx_std_20)
target_link_libraries(scale PRIVATE kernels CUDA::cuda_driver)
# Without a driver we link the toolkit's stub, which must not be found at run time.
set_target_properties(scale PROPERTIES SKIP_BUILD_RPATH ON)

# A library with the header kernels.h and the array kernels_scale_sm_75. The
# driver compiles that PTX for any later GPU.
cuda2ir_translate(kernels SOURCES scale.cu SETTINGS_FROM scale EMIT ptx ARCHITECTURES 75 EMBED)

# IR to read: listings.out/scale.sm_80.ll and scale.sm_90.ll in the build folder.
cuda2ir_translate(listings SOURCES scale.cu SETTINGS_FROM scale ARCHITECTURES 80 90)

enable_testing()
cuda2ir_add_check(check SOURCES scale.cu SETTINGS_FROM scale ARCHITECTURES 75 90 FLAGS -Werror)

set(launch --grid 4 --block 256 --arg values=[1000] --arg n=1000)
cuda2ir_add_validation(validate SOURCE scale.cu SETTINGS_FROM scale FLAGS ${launch})
# For `cuda2ir-run scale.bundle` on another machine.
cuda2ir_add_validation(bundle SOURCE scale.cu SETTINGS_FROM scale FLAGS ${launch}
  ARCHITECTURE 90 BUNDLE scale.bundle)
