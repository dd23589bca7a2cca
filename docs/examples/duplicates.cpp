// Lists the files under a folder that have the same contents: example_duplicates FOLDER
// Ctrl-C stops each comparison within one block; the groups printed by then are complete.

#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>
#include <weft/weft.hpp>

namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

void heed(const std::stop_token& stop) {
  if (stop.stop_requested()) throw weft::CancelledError();
}

std::vector<Files> groups_of_several(auto files_by_key) {
  std::vector<Files> groups;
  for (auto& [key, files] : files_by_key) {
    if (files.size() > 1) groups.push_back(std::move(files));
  }
  return groups;
}

std::vector<Files> group_by_size(const fs::path& folder, const std::stop_token& stop) {
  std::map<std::uintmax_t, Files> by_size;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    heed(stop);
    if (!entry.is_symlink() && entry.is_regular_file()) by_size[entry.file_size()].push_back(entry);
  }
  return groups_of_several(std::move(by_size));
}

std::string next_block(std::ifstream& file, const fs::path& path) {
  std::string block(16384, '\0');
  block.resize(file.read(block.data(), std::ssize(block)).gcount());
  if (!file && !file.eof()) throw std::runtime_error("cannot read " + path.string());
  return block;
}

bool contents_precede(const fs::path& a, const fs::path& b, const std::stop_token& stop) {
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  for (;;) {
    heed(stop);
    const std::string left = next_block(first, a);
    const std::string right = next_block(second, b);
    if (left != right || left.empty()) return left < right;
  }
}

weft::Coro<std::vector<Files>> group_by_contents(Files files) {
  co_return co_await weft::to_thread([&](const std::stop_token& stop) {
    const auto order = [&](const auto& a, const auto& b) { return contents_precede(a, b, stop); };
    std::map<fs::path, Files, decltype(order)> by_contents(order);
    std::ranges::sort(files, {}, &fs::path::native);
    for (const fs::path& file : files) by_contents[file].push_back(file);
    return groups_of_several(std::move(by_contents));
  });
}

weft::Coro<> print_duplicates(fs::path folder) {
  std::vector<Files> candidates = co_await weft::to_thread(
      [&](const std::stop_token& stop) { return group_by_size(folder, stop); });
  std::size_t count = 0;
  for (const Files& files : candidates) count += files.size();
  std::cerr << "comparing " << count << " files\n";

  auto results = weft::map(std::move(candidates), 8, group_by_contents);
  while (const auto groups = co_await results.next()) {
    for (const Files& equal : *groups) {
      for (const fs::path& file : equal) std::cout << file << '\n';
      std::cout << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: example_duplicates FOLDER");
  weft::run(print_duplicates(argv[1]), {.cancel_on_signal = true});
} catch (const weft::CancelledError&) {
  std::cerr << "interrupted\n";
  return 130;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
