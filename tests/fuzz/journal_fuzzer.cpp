// The journal reader must accept or refuse any bytes, and read back whatever it accepted.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <weft/batch/journal.hpp>

#include "batch/files.hpp"
#include "batch/journal_format.hpp"

namespace {

using weft::batch::Record;

void read_as_journal(const std::string& text) {
  const weft::Descriptor file(::memfd_create("journal", 0));
  if (!weft::batch::write_all(file.get(), text)) std::abort();
  weft::batch::Journal journal;
  try {
    journal = weft::batch::read_journal("/proc/self/fd/" + std::to_string(file.get()));
  } catch (const weft::batch::Error&) {
    return;
  }
  for (const Record& record : journal.jobs) {
    const std::string line = encode_line(record);
    const auto again = weft::batch::decode_line(std::string_view(line).substr(0, line.size() - 1));
    if (!again || encode_line(std::get<Record>(*again)) != line) std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  read_as_journal(text);

  // No mutation gets past a checksum by luck, so read it again with each line's put right.
  std::string sealed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    sealed += weft::batch::seal_line(line.substr(0, line.rfind(R"(,"sum")")));
  }
  read_as_journal(sealed);
  return 0;
}
