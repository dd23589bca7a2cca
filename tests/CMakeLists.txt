find_package(GTest REQUIRED)
include(GoogleTest)

# weft_add_tests(NAME SOURCES file... [LIBRARIES target...] [LABEL label])
# Builds one GoogleTest program and registers each of its tests with CTest.
function(weft_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${name} PRIVATE weft::weft GTest::gmock_main ${arg_LIBRARIES})
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 LABELS ${arg_LABEL})
endfunction()
