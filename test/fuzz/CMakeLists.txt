# Only in the instrumented build that sanitize.sh makes.

add_executable(cuda2ir-fuzz Main.cpp RuntimeParsers.cpp)
target_link_libraries(cuda2ir-fuzz PRIVATE cuda2ir-tune cuda2ir-validate cuda2ir-inject)
target_link_options(cuda2ir-fuzz PRIVATE -fsanitize=fuzzer)
if(NOT CUDA2IR_RUNTIME_ONLY)
  # This one by its file, as its library would take minutes to build.
  target_sources(cuda2ir-fuzz PRIVATE CompilerParsers.cpp
    ${PROJECT_SOURCE_DIR}/lib/Frontend/Cache/Preamble.cpp)
  target_link_libraries(cuda2ir-fuzz PRIVATE cuda2ir-options)
  # Unoptimised, the search of the flag table allows only 20 inputs a second.
  target_compile_options(cuda2ir-options PRIVATE -O1)
endif()

# Most of the time would go to parsing these again and again.
target_precompile_headers(cuda2ir-support PRIVATE
  <algorithm> <cmath> <filesystem> <functional> <map> <set> <variant> <nlohmann/json.hpp>)
set_target_properties(cuda2ir-bundle cuda2ir-report cuda2ir-validate cuda2ir-gpu cuda2ir-inject
  PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM cuda2ir-support)
