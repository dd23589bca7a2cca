find_package(GTest REQUIRED)
include(GoogleTest)

option(WEFT_SLOW_TESTS "Build and run the tests labelled model, slurm and package" ON)

add_library(weft_test_support STATIC support/executors.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft::weft GTest::gtest)

# weft_add_tests(NAME SOURCES file... [LIBRARIES target...] [LABEL label])
# Builds one GoogleTest program and registers each of its tests with CTest. The label defaults to
# `runner` under tests/batch and tests/cli, and to `core` elsewhere.
function(weft_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${name} PRIVATE weft::weft GTest::gmock_main ${arg_LIBRARIES})

  if(WEFT_SANITIZE STREQUAL "thread")
    target_compile_definitions(${name} PRIVATE WEFT_UNDER_TSAN)
  endif()

  # The library's templates are compiled inside its tests, so there the optimiser is under test
  # too. The runner's tests only call compiled code, and build several times faster without it.
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^(batch|cli|slurm)")
    set(label runner)
    target_compile_options(${name} PRIVATE -O0)
  else()
    set(label core)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
  if(arg_LABEL)
    set(label ${arg_LABEL})
  endif()

  if(label STREQUAL "slurm" AND NOT WEFT_SLOW_TESTS)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 LABELS ${label})
endfunction()

add_subdirectory(package)
add_subdirectory(sched)
add_subdirectory(task)
add_subdirectory(compile_errors)
add_subdirectory(compose)
add_subdirectory(conformance)
add_subdirectory(stress)
if(WEFT_SLOW_TESTS)
  add_subdirectory(model)
endif()

if(WEFT_BUILD_RUNNER)
  add_subdirectory(batch)
  add_subdirectory(cli)
  add_subdirectory(slurm)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_subdirectory(fuzz)
  endif()
endif()
add_subdirectory(io)
add_subdirectory(debug)
add_subdirectory(docs)
add_subdirectory(sync)
