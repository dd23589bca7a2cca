find_package(absl REQUIRED)
find_package(benchmark REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)

add_library(weft_bench_probes STATIC harness/probes.cpp)
target_include_directories(weft_bench_probes PUBLIC .)
target_link_libraries(weft_bench_probes PRIVATE weft::weft)

# Nothing else in the harness is timed, so it is built for a short compile.
add_library(weft_bench_harness OBJECT
  harness/chart.cpp
  harness/measure.cpp
  harness/programs.cpp
  harness/registry.cpp
  harness/report.cpp
  harness/selection.cpp)
target_compile_options(weft_bench_harness PRIVATE -O0)
target_compile_definitions(weft_bench_harness
  PUBLIC WEFT_BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
         WEFT_BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(weft_bench_harness
  PUBLIC weft::weft weft_bench_probes absl::strings absl::str_format CLI11::CLI11
  PRIVATE benchmark::benchmark)
set_source_files_properties(main.cpp wide/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft_bench
  harness/workloads.cpp
  kernels.cpp
  main.cpp
  on_weft/compile.cpp
  on_weft/idle.cpp
  on_weft/parallel.cpp
  on_weft/queue.cpp
  on_weft/sleepers.cpp
  on_weft/socket.cpp
  on_weft/tasks.cpp
  on_weft/trees.cpp
  peers/asio.cpp
  peers/tbb.cpp)
# In a batch, one workload would sway what the compiler inlines in another.
set_target_properties(weft_bench PROPERTIES UNITY_BUILD OFF)
target_link_libraries(weft_bench PRIVATE weft_bench_harness Boost::headers TBB::tbb)

add_executable(weft_bench_wide
  wide/callbacks.cpp
  wide/combinators.cpp
  wide/gathers.cpp
  wide/main.cpp
  wide/operation.cpp
  wide/streams.cpp
  wide/sync.cpp
  wide/tasks.cpp
  wide/threads.cpp)
target_link_libraries(weft_bench_wide PRIVATE weft_bench_harness)

add_subdirectory(sharing)

# What `./dev bench` runs when given no options.
add_custom_target(benchmarks)
add_dependencies(benchmarks weft_bench)
add_subdirectory(peers/tokio)
if(WEFT_BUILD_RUNNER)
  add_subdirectory(runner/slurm)
  add_subdirectory(runner)
  add_dependencies(weft_bench_runner weft_cli)
  add_dependencies(benchmarks weft_bench_runner)
endif()

if(WEFT_BUILD_TESTS)
  # Each workload checks its own result; these are the ones that take no time.
  add_test(NAME Bench.EachSystemGivesTheRightResults
           COMMAND weft_bench --systems weft,tbb,asio --workers 1,4 --repetitions 1 --seconds 1e-6
                   spawn_join yield ping_pong call_soon timeout cancel cancel_throw queue
                   socket_ping_pong parallel_for_1k parallel_reduce_1k)
  set_tests_properties(Bench.EachSystemGivesTheRightResults PROPERTIES LABELS bench TIMEOUT 300)
endif()
