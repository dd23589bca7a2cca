#pragma once

// A compact binary spelling of values, for memory and for links between weft's own processes.
// It is never stored, so it has no version.

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/job.hpp>

#include "batch/clock.hpp"

namespace weft::batch {

/// Appends to `Bytes`, which has a string's `push_back` and `append`.
template <class Bytes>
class Packer {
 public:
  explicit Packer(Bytes& bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  void put(std::integral auto value) {
    auto rest = static_cast<std::uint64_t>(value);
    if (rest >= 0x80) rest = put_low_digits(rest);
    bytes_.push_back(static_cast<char>(rest));
  }
  // Apart, so that the usual case is small enough to be inlined.
  [[gnu::noinline]] std::uint64_t put_low_digits(std::uint64_t rest) {
    for (; rest >= 0x80; rest >>= 7) bytes_.push_back(static_cast<char>(rest | 0x80));
    return rest;
  }
  void put(Duration value) { put(value.count()); }
  void put(Delay value) { put(length_of(value)); }
  void put(std::string_view text) {
    put(text.size());
    if (!text.empty()) bytes_.append(text);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class Key, class T>
  void put(const std::map<Key, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }

  Bytes& bytes_;
};

/// Reads what a Packer wrote, into values that are empty. Throws Error if the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > bytes_.size()) throw Error("a message between weft's processes was cut short");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }
  template <std::integral T>
  void get(T& value) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    value = static_cast<T>(number);
  }
  void get(Duration& value) { value = Duration(read<Duration::rep>()); }
  void get(Delay& value) { value = read<Duration>(); }
  void get(std::string_view& text) { text = take(read<std::size_t>()); }
  void get(std::string& text) { text = read<std::string_view>(); }
  template <class T>
  void get(std::optional<T>& value) {
    if (read<bool>()) value = read<T>();
  }
  template <class T>
  void get(std::vector<T>& values) {
    for (auto left = read<std::size_t>(); left > 0; --left) values.push_back(read<T>());
  }
  template <class Key, class T>
  void get(std::map<Key, T>& values) {
    for (auto left = read<std::size_t>(); left > 0; --left) get(values[read<Key>()]);
  }

  std::string_view bytes_;
};

}  // namespace weft::batch
