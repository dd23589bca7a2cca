#include "batch/spool.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "batch/files.hpp"

namespace weft::batch {

SpoolSpace::SpoolSpace() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe)
  folder_ = folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string SpoolSpace::trouble() const {
  return "cannot hold more output in " + folder_ + ": " + std::generic_category().message(error_);
}

bool SpoolSpace::open() {
  if (file_) return true;
  std::string path = folder_ + "/weft-XXXXXX";
  file_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (!file_) error_ = errno;
  if (file_) ::unlink(path.c_str());
  return static_cast<bool>(file_);
}

off_t SpoolSpace::take_block() {
  if (free_blocks_.empty()) return std::exchange(end_, end_ + off_t{kBlockSize});
  const off_t block = free_blocks_.back();
  free_blocks_.pop_back();
  return block;
}

// Blocks are used again as they are, which is faster than giving them back one by one.
void SpoolSpace::return_block(off_t block) {
  free_blocks_.push_back(block);
  if (free_blocks_.size() * kBlockSize < static_cast<std::size_t>(end_)) return;
  free_blocks_.clear();
  end_ = 0;
  file_ = Descriptor();
}

bool Spool::fits_in_memory(std::size_t size) const {
  return recent_.size() + size <= SpoolSpace::kBlockSize &&
         space_.memory_used_ + size <= SpoolSpace::kMemoryBudget;
}

bool Spool::append(std::string_view bytes) {
  if (fits_in_memory(bytes.size())) {
    recent_.append(bytes);
    space_.memory_used_ += bytes.size();
    return true;
  }
  if (!spill(recent_)) return false;
  forget_recent();
  return spill(bytes);
}

Spool::Extent Spool::extent_at(std::uint64_t position) {
  const std::size_t index = position / SpoolSpace::kBlockSize;
  const std::size_t offset = position % SpoolSpace::kBlockSize;
  if (index == blocks_.size()) blocks_.push_back(space_.take_block());
  return {blocks_[index] + static_cast<off_t>(offset), SpoolSpace::kBlockSize - offset};
}

bool Spool::spill(std::string_view bytes) {
  if (!space_.open()) return false;
  std::uint64_t position = written_;
  while (!bytes.empty()) {
    const Extent room = extent_at(position);
    const ssize_t size =
        ::pwrite(space_.file_.get(), bytes.data(), std::min(bytes.size(), room.size), room.start);
    if (size < 0) {
      space_.error_ = errno;
      return false;
    }
    position += static_cast<std::size_t>(size);
    bytes.remove_prefix(static_cast<std::size_t>(size));
  }
  written_ = position;
  return true;
}

std::size_t Spool::splice_from(int pipe) {
  Extent room = extent_at(written_);
  const ssize_t size =
      ::splice(pipe, nullptr, space_.file_.get(), &room.start, room.size, SPLICE_F_NONBLOCK);
  if (size <= 0) return 0;
  written_ += static_cast<std::size_t>(size);
  return static_cast<std::size_t>(size);
}

Spool::Extent Spool::oldest() {
  const Extent extent = extent_at(read_);
  return {extent.start, std::min<std::size_t>(written_ - read_, extent.size)};
}

void Spool::drop(std::size_t size) {
  read_ += size;
  if (empty()) clear();
}

void Spool::pop(std::string& piece) {
  if (read_ == written_) {
    piece = recent_;
    clear();
    return;
  }
  const Extent extent = oldest();
  piece.resize(extent.size);
  const ssize_t size = ::pread(space_.file_.get(), piece.data(), piece.size(), extent.start);
  if (size <= 0) throw_cannot("read back output from", space_.folder_, size < 0 ? errno : EIO);
  piece.resize(static_cast<std::size_t>(size));
  drop(piece.size());
}

bool Spool::send_to(int file) {
  if (read_ == written_) return false;
  Extent extent = oldest();
  const ssize_t size = ::sendfile(file, space_.file_.get(), &extent.start, extent.size);
  if (size > 0) drop(static_cast<std::size_t>(size));
  return size > 0;
}

void Spool::forget_recent() {
  space_.memory_used_ -= recent_.size();
  std::string().swap(recent_);
}

void Spool::clear() {
  forget_recent();
  for (const off_t block : blocks_) space_.return_block(block);
  blocks_.clear();
  read_ = written_ = 0;
}

}  // namespace weft::batch
