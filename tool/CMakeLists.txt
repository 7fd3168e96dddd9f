add_executable(cuda2ir
  Batch.cpp
  Cache.cpp
  Check.cpp
  Command.cpp
  Crash.cpp
  Doctor.cpp
  Inspect.cpp
  Main.cpp
  Manual.cpp
  Program.cpp
  RunOptions.cpp
  Translate.cpp
  Tune.cpp
  Validate.cpp)
target_link_libraries(cuda2ir PRIVATE cuda2ir-driver CLI11::CLI11)
cuda2ir_host_plugins(cuda2ir)
target_precompile_headers(cuda2ir PRIVATE <CLI/CLI.hpp> <nlohmann/json.hpp>)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(cuda2ir PRIVATE -O1)
