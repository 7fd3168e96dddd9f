# cuda2ir_library(FOLDER [LLVM] [USES FOLDER...] [HEADERS_OF FOLDER...] [EXCLUDE SUBFOLDER...])
#
# Makes the static library cuda2ir-<last name> of every source under FOLDER. The
# build fails if a file there includes a header of a folder that is not listed,
# or one of LLVM's without the word LLVM. Every folder may use Support.
# HEADERS_OF allows a folder's plain structs, and does not link its code.

function(cuda2ir_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg LLVM "" "USES;HEADERS_OF;EXCLUDE")
  cmake_path(GET folder FILENAME name)
  string(TOLOWER cuda2ir-${name} target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  foreach(subfolder IN LISTS arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ^${folder}/${subfolder}/)
  endforeach()
  add_library(${target} STATIC ${sources})
  cuda2ir_link_rules(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${ARGN})
endfunction()

# Links `target` with the folders that it uses, and holds the files in `path` to that list.
function(cuda2ir_link_rules target path)
  cmake_parse_arguments(PARSE_ARGV 2 arg LLVM "" "USES;HEADERS_OF;EXCLUDE")
  cmake_path(GET path FILENAME folder)
  set(used Support ${arg_USES})
  list(REMOVE_ITEM used ${folder})
  if(arg_LLVM)
    list(APPEND used llvm)
    list(APPEND arg_HEADERS_OF clang)
  endif()
  list(JOIN used "|" allowed)
  list(JOIN arg_HEADERS_OF "|" headers_only)
  list(TRANSFORM used TOLOWER)
  list(TRANSFORM used PREPEND cuda2ir-)
  target_link_libraries(${target} PUBLIC ${used})

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${path}/*.cpp ${path}/*.h)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(OUTPUT ${target}.checked DEPENDS ${files} ${script} VERBATIM
    COMMENT "Checking what ${folder} includes"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${path} "-DALLOWED=${folder}|${allowed}|${headers_only}"
            -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.checked)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
endfunction()

# Gives `target` a function, declared in `header`, that returns the files that match `pattern`.
function(cuda2ir_embed_files target function header pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
  add_custom_command(OUTPUT ${function}.cpp DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DFUNCTION=${function} -DHEADER=${header}
            -DOUTPUT=${function}.cpp -P ${script})
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
