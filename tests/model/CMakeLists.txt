find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp REQUIRED)

# The library's headers, but not the library: this folder's atomic.hpp takes the place of its own.
add_executable(weft_model_tests callback_list_models.cpp checker.cpp exclusion_models.cpp
                                idle_models.cpp model_test.cpp queue_models.cpp task_models.cpp)
target_include_directories(weft_model_tests PRIVATE . ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(weft_model_tests SYSTEM PRIVATE ${RELACY_INCLUDE_DIR})
target_compile_definitions(weft_model_tests PRIVATE WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(weft_model_tests PRIVATE GTest::gtest_main)

# Relacy redefines keywords, and switches stacks with a longjmp that fortified builds refuse.
set_source_files_properties(checker.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                   COMPILE_OPTIONS -U_FORTIFY_SOURCE)

gtest_discover_tests(weft_model_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 300 LABELS model)
