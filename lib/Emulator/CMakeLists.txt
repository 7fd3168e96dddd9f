add_subdirectory(Lowering)

add_library(cuda2ir-emulator STATIC
  Checks/Barriers.cpp
  Checks/Bounds.cpp
  Checks/Findings.cpp
  Checks/Ordering.cpp
  Checks/Races.cpp
  Checks/SharedReads.cpp
  Emulator.cpp
  Fiber.cpp
  InstrumentMemory.cpp
  InstrumentThreads.cpp
  Library.cpp
  Machine.cpp
  Memory.cpp
  Prepare.cpp
  Program.cpp
  Provenance.cpp
  Scheduler.cpp
  Sites.cpp
  Steering.cpp
  Warp.cpp)
target_link_libraries(cuda2ir-emulator PUBLIC cuda2ir-backend cuda2ir-emulator-lowering)
target_precompile_headers(cuda2ir-emulator REUSE_FROM cuda2ir-passes)
set_source_files_properties(Fiber.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
