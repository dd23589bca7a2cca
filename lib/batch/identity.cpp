#include "batch/identity.hpp"

#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>

#include "batch/files.hpp"

namespace weft::batch {
namespace {

std::filesystem::path real_directory(const std::string& directory) {
  const std::filesystem::path path = std::filesystem::absolute(directory.empty() ? "." : directory);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  return (error ? path : real) / "";
}

}  // namespace

void Hasher::append(std::string_view bytes) {
  if (bytes.size() <= kInline - size_ && long_.empty()) {
    size_ += bytes.copy(short_.data() + size_, bytes.size());
    return;
  }
  if (long_.empty()) long_.assign(short_.data(), size_);
  long_.append(bytes);
}

Hasher& Hasher::add(std::uint64_t number) {
  std::array<char, 8> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(number >> (8 * i));
  append({bytes.data(), bytes.size()});
  return *this;
}

Hasher& Hasher::add(std::string_view text) {
  add(text.size()).append(text);
  return *this;
}

Hasher& Hasher::add(const std::vector<std::string>& texts) {
  add(texts.size());
  for (const std::string& text : texts) add(text);
  return *this;
}

JobId Hasher::id() const {
  const std::string_view bytes = long_.empty() ? std::string_view(short_.data(), size_) : long_;
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

JobId content_of(const Job& job) {
  Hasher hasher;
  if (!job.recipe.empty()) {
    hasher.add(0).add(job.recipe);
  } else if (job.coroutine) {
    hasher.add(1).add(job.name);
  } else {
    hasher.add(2).add(job.arguments);
  }
  hasher.add(job.values).add(job.extra_environment).add(job.stdout_path);
  if (job.input) hasher.add(*job.input);
  return hasher.id();
}

std::uint64_t stamp_of(const Job& job, std::uint64_t upstream) {
  std::uint64_t stamp = upstream;
  for (const std::string& input : job.inputs) {
    struct stat status{};
    const bool exists = ::stat(path_in(job.directory, input).c_str(), &status) == 0;
    Hasher hasher;
    hasher.add(input);
    if (exists) {
      hasher.add(static_cast<std::uint64_t>(status.st_size))
          .add(static_cast<std::uint64_t>(status.st_mtim.tv_sec))
          .add(static_cast<std::uint64_t>(status.st_mtim.tv_nsec));
    }
    stamp += hasher.id().low;  // A sum, so that their order does not matter.
  }
  return stamp;
}

DirectoryNames::DirectoryNames(const std::string& journal)
    : base_(real_directory(std::filesystem::path(journal).parent_path())),
      last_directory_(1, '\0') {}

JobId DirectoryNames::operator()(const std::string& directory) {
  if (directory != last_directory_) {
    last_directory_ = directory;
    last_name_ = Hasher().add(real_directory(directory).lexically_relative(base_).native()).id();
  }
  return last_name_;
}

}  // namespace weft::batch
