# Compiles SOURCE with COMPILER, and expects it to give the text of each `// error:` comment.

execute_process(
  COMMAND ${COMPILER} -std=c++20 -fsyntax-only -Werror=unused-result ${FLAGS} -I${INCLUDE} ${SOURCE}
  RESULT_VARIABLE status ERROR_VARIABLE output)
# Compilers quote the source too, with these comments in it.
string(REGEX REPLACE "// error: [^\n]*" "" messages "${output}")

file(STRINGS ${SOURCE} lines REGEX "// error: ")
if(status EQUAL 0 OR NOT lines)
  message(FATAL_ERROR "${SOURCE} compiles, or expects no error")
endif()
foreach(line IN LISTS lines)
  string(REGEX REPLACE ".*// error: " "" reason "${line}")
  string(FIND "${messages}" "${reason}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "The compiler did not say: ${reason}\n${output}")
  endif()
endforeach()
