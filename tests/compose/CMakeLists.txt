weft_add_tests(weft_structure_tests
  SOURCES as_completed_test.cpp generator_test.cpp map_test.cpp race_test.cpp task_group_test.cpp
  LIBRARIES weft_test_support)

weft_add_tests(weft_combinator_tests
  SOURCES gather_shapes_test.cpp gather_test.cpp parallel_test.cpp shield_test.cpp timeout_test.cpp
  LIBRARIES weft_test_support)
