find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(unit/runtime)
endif()
if(CUDA2IR_FUZZ)
  add_subdirectory(fuzz)
endif()
if(CUDA2IR_RUNTIME_ONLY)
  return()
endif()

if(TARGET GTest::gmock)
  add_executable(cuda2ir-unit-tests
    unit/launch/SignatureTest.cpp
    unit/options/ArchitectureTest.cpp
    unit/options/FlagsTest.cpp)
  target_link_libraries(cuda2ir-unit-tests PRIVATE
    cuda2ir-kernel cuda2ir-options GTest::gmock GTest::gtest_main)
  # Optimising the assertions would take longer than running them.
  target_compile_options(cuda2ir-unit-tests PRIVATE -O0)
  gtest_discover_tests(cuda2ir-unit-tests DISCOVERY_TIMEOUT 60)
endif()

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.cu)
cuda2ir_add_check(check-samples SOURCES ${samples} FLAGS -Werror)

find_program(CUDA2IR_LIT NAMES lit llvm-lit NAMES_PER_DIR HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(CUDA2IR_FILECHECK FileCheck
  PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm NO_DEFAULT_PATH)
# The lit tests borrow the units' mock driver.
if(NOT GTest_FOUND OR NOT CUDA2IR_LIT OR NOT CUDA2IR_FILECHECK)
  message(STATUS "Leaving out the lit tests, which need lit, FileCheck and GoogleTest")
  return()
endif()

# Like any plug-in, it takes LLVM's symbols from the program that loads it.
add_library(cuda2ir-test-plugin MODULE Inputs/Plugin.cpp)
target_include_directories(cuda2ir-test-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(cuda2ir-test-plugin PRIVATE -O0)
set_target_properties(cuda2ir-test-plugin PROPERTIES PREFIX "")

# Some are linked with the shared LLVM all the same.
add_library(cuda2ir-test-plugin-linked MODULE Inputs/Plugin.cpp)
target_include_directories(cuda2ir-test-plugin-linked SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(cuda2ir-test-plugin-linked PRIVATE -O0)
target_link_libraries(cuda2ir-test-plugin-linked PRIVATE LLVM)
set_target_properties(cuda2ir-test-plugin-linked PROPERTIES PREFIX "")

add_subdirectory(${PROJECT_SOURCE_DIR}/samples/launch-pass launch-pass)
target_compile_options(print-launches PRIVATE -O0)
add_subdirectory(${PROJECT_SOURCE_DIR}/samples/count-loads count-loads)
target_compile_options(count-loads PRIVATE -O0)

# So that a test which configures this project again finds what we found.
file(CONFIGURE OUTPUT Settings.cmake @ONLY CONTENT [[
set(CMAKE_PREFIX_PATH "@CMAKE_PREFIX_PATH@" CACHE STRING "")
set(LLVM_DIR "@LLVM_DIR@" CACHE PATH "")
set(CUDA2IR_PTXAS "@CUDA2IR_PTXAS@" CACHE FILEPATH "")
]])

cmake_path(GET CUDA2IR_FILECHECK PARENT_PATH filecheck_folder)
set(lit ${CUDA2IR_LIT} --succinct --verbose --no-progress-bar
  --param build=${PROJECT_BINARY_DIR} --param llvm=${filecheck_folder}
  --param toolkit=${CUDA2IR_TOOLKIT})
add_test(NAME lit COMMAND ${lit} "--filter-out=:: gpu/" ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME gpu COMMAND ${lit} ${CMAKE_CURRENT_SOURCE_DIR}/gpu)
set_tests_properties(lit gpu PROPERTIES
  RUN_SERIAL ON ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${LLVM_TOOLS_BINARY_DIR})
set_tests_properties(gpu PROPERTIES
  LABELS gpu SKIP_REGULAR_EXPRESSION "Unsupported *: +[0-9]+ \\(100")
