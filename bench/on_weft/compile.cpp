#include "harness/programs.hpp"

namespace bench::on_weft {
namespace {

Sample compile(Request request) {
  const std::string project = WEFT_BENCH_SOURCE_DIR "/..";
  return time_rounds(request, [&] {
    output_of({WEFT_BENCH_COMPILER, "-std=c++20", "-O2", "-I" + project + "/include", "-c",
               project + "/tests/package/consumer/first_example.cpp", "-o", "/dev/null"});
    return 1;  // A failure to compile has thrown.
  });
}

const Registration kCompile("weft", {{"compile", compile}});

}  // namespace
}  // namespace bench::on_weft
