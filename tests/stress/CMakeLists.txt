find_package(absl REQUIRED)

add_executable(weft_stress compose_operations.cpp main.cpp round.cpp sync_operations.cpp
                           system_operations.cpp task_operations.cpp)
target_link_libraries(weft_stress PRIVATE weft::weft weft_scarcity absl::flags absl::flags_parse)
set_target_properties(weft_stress PROPERTIES UNITY_BUILD ON)

add_test(NAME Stress.EveryOperationKeepsItsRules COMMAND weft_stress --operations 100000)
add_test(NAME Stress.ShortagesLoseNothing COMMAND weft_stress --operations 50000 --seed 2 --faults)
set_tests_properties(Stress.EveryOperationKeepsItsRules Stress.ShortagesLoseNothing
                     PROPERTIES TIMEOUT 300 LABELS core)
