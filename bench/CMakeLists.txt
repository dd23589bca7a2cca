find_package(absl REQUIRED)
find_package(benchmark REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)

# Nothing in the harness is timed, so it is built for a short compile.
add_library(weft_bench_harness OBJECT
  main.cpp
  harness/chart.cpp
  harness/measure.cpp
  harness/probes.cpp
  harness/programs.cpp
  harness/registry.cpp
  harness/report.cpp
  harness/wide.cpp)
target_compile_options(weft_bench_harness PRIVATE -O0)
target_compile_definitions(weft_bench_harness
  PUBLIC WEFT_BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
         WEFT_BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(weft_bench_harness PUBLIC .)
target_link_libraries(weft_bench_harness
  PUBLIC weft::weft
  PRIVATE absl::strings absl::str_format benchmark::benchmark CLI11::CLI11)

add_executable(weft_bench
  harness/workloads.cpp
  kernels.cpp
  on_weft/compile.cpp
  on_weft/idle.cpp
  on_weft/parallel.cpp
  on_weft/sleepers.cpp
  on_weft/tasks.cpp
  on_weft/trees.cpp
  peers/asio.cpp
  peers/tbb.cpp)
# In a batch, one workload would sway what the compiler inlines in another.
set_target_properties(weft_bench PROPERTIES UNITY_BUILD OFF)
target_link_libraries(weft_bench PRIVATE weft_bench_harness Boost::headers TBB::tbb)

# Everything that `./dev bench` runs.
add_custom_target(benchmarks)
add_dependencies(benchmarks weft_bench)
add_subdirectory(peers/tokio)
if(WEFT_BUILD_RUNNER AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/runner/CMakeLists.txt)
  add_subdirectory(runner)
  add_dependencies(benchmarks weft_bench_runner weft_cli)
endif()
