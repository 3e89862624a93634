# warpfit_embed(TARGET FUNCTION DIRECTORY FILE...) compiles files into TARGET, which then has
#   std::span<const warpfit::EmbeddedFile> FUNCTION();
# Each file is named by its path below DIRECTORY. The build runs this same file as a script.

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(file IN LISTS FILES)
    file(READ "${file}" hex HEX)
    string(LENGTH "${hex}" digits)
    math(EXPR size "${digits} / 2")
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    file(RELATIVE_PATH name "${DIRECTORY}" "${file}")
    string(APPEND entries "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"api/embedded.hpp\"
std::span<const warpfit::EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {\n${entries}  };
  return files;
}\n")
  return()
endif()

function(warpfit_embed target function directory)
  string(MAKE_C_IDENTIFIER ${function} stem)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DDIRECTORY=${directory}
      "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE ${output})
endfunction()
