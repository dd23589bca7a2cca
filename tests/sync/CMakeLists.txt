weft_add_tests(weft_sync_tests SOURCES conservation_test.cpp locks_test.cpp queue_test.cpp
               taking_test.cpp
               LIBRARIES weft_test_support)
