find_package(nlohmann_json REQUIRED)

weft_add_tests(weft_debug_tests
  SOURCES counters_test.cpp dump_test.cpp explore_test.cpp simulate_test.cpp trace_test.cpp
          watchdog_test.cpp
  LIBRARIES weft_test_support nlohmann_json::nlohmann_json)
