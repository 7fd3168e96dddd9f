# Fails if a file under FOLDER includes "NAME/..." and NAME is not in ALLOWED,
# which is a list with | between its names. Libraries.cmake runs this.

cmake_minimum_required(VERSION 3.22)
string(REPLACE "|" ";" allowed "${ALLOWED}")
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^#include (\"[^/\"]+/|<(llvm|clang)/)")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<]([^/]+)/" _ "${line}")
    if(NOT CMAKE_MATCH_1 IN_LIST allowed)
      message(SEND_ERROR "${file} may not use ${CMAKE_MATCH_1}: ${line}")
    endif()
  endforeach()
endforeach()
