// Hashes every file under a folder, on all processors: example_hash_files [FOLDER]
// Run it under `taskset -c 0` to compare with one worker.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>
#include <weft/weft.hpp>

namespace {

namespace fs = std::filesystem;

/// 64-bit FNV-1a. Reading a local file keeps its worker busy rather than idle, so it is done in
/// place; for a slow file system, use `weft::to_thread`.
weft::Coro<std::uint64_t> hash_file(const fs::path& path) {
  std::uint64_t hash = 0xcbf29ce484222325;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(16384);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    for (const char byte : std::span(block.data(), static_cast<std::size_t>(file.gcount()))) {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
  }
  if (!file.eof()) throw std::runtime_error("cannot read the file");
  co_return hash;
}

weft::Coro<bool> print_hashes(const std::vector<fs::path>& paths) {
  std::vector<weft::Coro<std::uint64_t>> jobs;
  jobs.reserve(paths.size());
  for (const fs::path& path : paths) jobs.push_back(hash_file(path));
  const auto hashes = co_await weft::gather(weft::return_exceptions, std::move(jobs));

  bool all_read = true;
  std::cout << std::hex << std::setfill('0');
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (hashes[i].ok()) {
      std::cout << std::setw(16) << hashes[i].value() << "  " << paths[i] << '\n';
    } else {
      std::cerr << paths[i] << ": " << weft::describe(hashes[i].exception()) << '\n';
      all_read = false;
    }
  }
  co_return all_read;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(argc > 1 ? argv[1] : "/usr/include")) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, {}, &fs::path::native);
  return weft::run(print_hashes(paths)) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
