#pragma once

#include <string>
#include <string_view>
#include <weft/descriptor.hpp>

namespace weft::batch {

/// A file that appears at its path whole or not at all.
class StagedFile {
 public:
  explicit StagedFile(std::string path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void write(std::string_view bytes);
  void commit();

 private:
  enum class Staging : unsigned char { kNone, kNameless, kNamed };

  std::string path_;
  std::string partial_;
  Descriptor file_;
  Staging staging_ = Staging::kNone;
};

}  // namespace weft::batch
