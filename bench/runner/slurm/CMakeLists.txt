add_executable(weft_bench_coordinator coordinator.cpp)
target_include_directories(weft_bench_coordinator PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(weft_bench_coordinator PRIVATE weft::batch)
