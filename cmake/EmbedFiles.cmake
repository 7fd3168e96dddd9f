# Script: writes OUTPUT, a C++ file that holds the name and the text of each of FILES.
# It defines cuda2ir::FUNCTION, which HEADER declares to return a view of them.

foreach(file IN LISTS FILES)
  file(READ "${file}" text)
  get_filename_component(name "${file}" NAME)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"${HEADER}\"
using View = decltype(cuda2ir::${FUNCTION}());
View cuda2ir::${FUNCTION}() {
static constexpr View::value_type Files[] = {\n${entries}};
return Files;
}\n")
