add_executable(weft_bench_runner main.cpp)
target_compile_options(weft_bench_runner PRIVATE -O0)
target_link_libraries(weft_bench_runner PRIVATE absl::str_format absl::strings)

add_executable(weft_bench_bare_loop bare_loop.cpp)
target_link_libraries(weft_bench_bare_loop PRIVATE Threads::Threads)
target_link_options(weft_bench_bare_loop PRIVATE LINKER:--as-needed)
add_dependencies(weft_bench_runner weft_bench_bare_loop)
