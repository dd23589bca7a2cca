#include <string>

#include "wide/operation.hpp"

namespace bench::wide {
namespace {

constexpr std::string_view kLine = "a line of thirty-two characters\n";

weft::Coro<long> write_lines(weft::Stream stream, long count, long lines_per_write) {
  std::string block;
  for (long i = 0; i < lines_per_write; ++i) block += kLine;
  for (long sent = 0; sent < count; sent += lines_per_write) co_await stream.write(block);
  co_return 0;
}

weft::Coro<long> read_each_line(weft::Stream stream, long count) {
  long right = 0;
  for (long i = 0; i < count; ++i) {
    const std::string line = co_await stream.readline();
    right += line == kLine;
  }
  co_return right;
}

weft::Coro<long> read_at_once(weft::Stream stream, long count) {
  const std::string all = co_await stream.readexactly(count * kLine.size());
  co_return static_cast<long>(all.size() / kLine.size());
}

weft::Coro<long> transfer(long lines, long lines_per_write,
                          weft::Coro<long> (*read)(weft::Stream, long count)) {
  weft::Pipe pipe = weft::open_pipe();
  const auto [none, right] =
      co_await weft::gather(write_lines(std::move(pipe.writer), lines, lines_per_write),
                            read(std::move(pipe.reader), lines));
  co_return right;
}

weft::Coro<long> subprocess(long size) {
  const std::vector<std::string> command{"true"};
  long succeeded = 0;
  for (long i = 0; i < size; ++i) {
    const weft::Subprocess child(command);
    const int status = co_await child.wait();
    succeeded += status == 0;
  }
  co_return succeeded;
}

const Operations kStreams{
    {"stream_write", [](long size) { return transfer(size, 1, read_at_once); }},
    {"stream_readline", [](long size) { return transfer(size, size, read_each_line); }},
    {"stream_readexactly", [](long size) { return transfer(size, size, read_at_once); }},
    {"subprocess", subprocess},
};

}  // namespace
}  // namespace bench::wide
