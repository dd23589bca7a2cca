find_package(nlohmann_json REQUIRED)

add_library(weft_conformance STATIC
  awaits.cpp calls.cpp interpreter.cpp run_on_loop.cpp run_on_pool.cpp scenario.cpp stage.cpp
  text.cpp)
target_include_directories(weft_conformance PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weft_conformance PUBLIC weft::weft PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(weft_conformance PRIVATE $<$<CONFIG:Release>:-O2>)

add_executable(weft_scenarios main.cpp)
target_link_libraries(weft_scenarios PRIVATE weft_conformance)

foreach(file cases.jsonl cases.trace sample.tar.xz)
  configure_file(data/${file} data/${file} COPYONLY)
endforeach()
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_BINARY_DIR}/data/sample.tar.xz
     DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/data)

weft_add_tests(weft_conformance_tests SOURCES conformance_test.cpp LIBRARIES weft_conformance)
target_compile_definitions(weft_conformance_tests
  PRIVATE WEFT_SCENARIOS_DIR="${CMAKE_CURRENT_BINARY_DIR}/data")
