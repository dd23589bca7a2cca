# None of this depends on optimisation or sanitizers, so one kind of build is enough.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  return()
endif()

function(weft_expect_errors name source)
  add_test(NAME CompileErrors.${name}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -DFLAGS=$<$<STREQUAL:${CMAKE_CXX_COMPILER_ID},Clang>:-ferror-limit=0>
                   -DINCLUDE=${PROJECT_SOURCE_DIR}/include
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.cmake)
  set_tests_properties(CompileErrors.${name} PROPERTIES LABELS core)
endfunction()

weft_expect_errors(NameTheMisuse misuse.cpp)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  weft_expect_errors(RefuseAClosureThatGcc12DestroysTwice gcc12_closure.cpp)
  weft_add_tests(weft_gcc12_tests SOURCES gcc12_layout.cpp)
endif()
