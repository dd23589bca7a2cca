weft_add_tests(weft_sched_tests
  SOURCES liveness_test.cpp loop_test.cpp processors_test.cpp queues_test.cpp timer_queue_test.cpp
  LIBRARIES weft_test_support)
