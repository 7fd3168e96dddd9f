include(GoogleTest)

# In a folder of its own, so that only a test that asks for it can find it.
add_library(cuda2ir-mock-driver MODULE MockDriver.cpp)
target_link_libraries(cuda2ir-mock-driver PRIVATE cuda2ir-cuda-headers)
target_link_options(cuda2ir-mock-driver PRIVATE LINKER:-soname=libcuda.so.1)
set_target_properties(cuda2ir-mock-driver PROPERTIES
  OUTPUT_NAME cuda
  SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

if(TARGET cuda2ir-injected)
  add_library(cuda2ir-mock-program MODULE MockProgram.cpp)
  target_include_directories(cuda2ir-mock-program SYSTEM PRIVATE ${CUDA2IR_CUPTI_INCLUDE})
  target_link_libraries(cuda2ir-mock-program PRIVATE cuda2ir-cuda-headers ${CMAKE_DL_LIBS})
  target_link_options(cuda2ir-mock-program PRIVATE LINKER:-soname=libcuda.so.1)
  set_target_properties(cuda2ir-mock-program PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

add_executable(cuda2ir-runtime-tests BundleTest.cpp ValidationTest.cpp RunnerTest.cpp ValuesTest.cpp
  FormulaTest.cpp MinCutTest.cpp PtxTest.cpp RequestTest.cpp SymbolsTest.cpp TuningTest.cpp
  ../../program/ProgramTest.cpp ../../program/TrialTest.cpp)
target_link_libraries(cuda2ir-runtime-tests PRIVATE cuda2ir-inject cuda2ir-validate cuda2ir-cuda-headers
  GTest::gtest_main)
target_compile_definitions(cuda2ir-runtime-tests PRIVATE
  MOCK_DRIVER_FOLDER="$<TARGET_FILE_DIR:cuda2ir-mock-driver>"
  RUN_PROGRAM="$<TARGET_FILE:cuda2ir-run>")
# Optimising the assertions would take longer than running them.
target_compile_options(cuda2ir-runtime-tests PRIVATE -O0)
add_dependencies(cuda2ir-runtime-tests cuda2ir-mock-driver cuda2ir-run)
if(TARGET cuda2ir-cudart)
  target_sources(cuda2ir-runtime-tests PRIVATE ClaimsTest.cpp RepeatsTest.cpp
    ${PROJECT_SOURCE_DIR}/runtime/Cpu/Repeats.cpp)
  target_link_libraries(cuda2ir-runtime-tests PRIVATE cuda2ir-execution)
endif()
gtest_discover_tests(cuda2ir-runtime-tests DISCOVERY_TIMEOUT 60)
