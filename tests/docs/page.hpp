#pragma once

// What the pages' tests share. It also has each header that a block includes, since a block stands
// inside a namespace or a function, where its own #include must find nothing left to do.

#include <gtest/gtest.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
#include <weft/weft.hpp>

namespace docs {

using namespace std::chrono_literals;

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Keeps what is written to a stream while it lives.
class Capture {
 public:
  explicit Capture(std::ostream& stream) : stream_(stream), before_(stream.rdbuf(&text_)) {}
  ~Capture() { stream_.rdbuf(before_); }

  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  std::stringbuf text_;
  std::ostream& stream_;
  std::streambuf* before_;
};

inline void expect_prints(const char* stated, const std::function<void()>& program) {
  const Capture printed(std::cout);
  program();
  EXPECT_EQ(printed.text(), contents_of(std::filesystem::path(WEFT_BLOCKS_DIR) / stated));
}

using Body = weft::Coro<> (*)();

inline void in_virtual_time(Body body) {
  const weft::Loop loop({.virtual_time = true});
  loop.run(body());
}

/// Makes a new, empty folder the working directory while it lives.
class Scratch {
 public:
  Scratch() {
    std::string name = testing::TempDir() + "weft-docs-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    std::filesystem::current_path(name);
  }
  ~Scratch() {
    const std::filesystem::path folder = std::filesystem::current_path();
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

}  // namespace docs
