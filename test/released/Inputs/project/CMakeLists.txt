# Calls each CMake function of 0.1.0, with each of its keywords.
cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES C)
find_package(cuda2ir REQUIRED)
enable_testing()

set(released ${CMAKE_CURRENT_SOURCE_DIR}/../0.1.0)
add_library(settings INTERFACE)
target_compile_definitions(settings INTERFACE gain=factor)

cuda2ir_translate(linked SOURCES ${released}/scale.cu ${released}/copy.cu LINK_IR
  EMIT ptx ARCHITECTURES 90 OUTPUT_DIRECTORY ptx OUTPUTS_VARIABLE outputs
  DEPENDS ${released}/launch.toml SETTINGS_FROM settings FLAGS --use_fast_math)
message(STATUS "outputs: ${outputs}")
cuda2ir_translate(embedded SOURCES ${released}/copy.cu EMBED EXCLUDE_FROM_ALL)

cuda2ir_add_check(checked SOURCES ${released}/scale.cu ARCHITECTURES 90
  SETTINGS_FROM settings FLAGS --disable grid-rounds-down -Werror)
cuda2ir_add_validation(bundled SOURCE ${released}/copy.cu ARCHITECTURE 90 BUNDLE job
  SETTINGS_FROM settings FLAGS --reference=O0)
