#include "batch/spool.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "batch/files.hpp"

namespace weft::batch {

SpoolSpace::SpoolSpace() : folder_(temporary_folder()) {}

std::string SpoolSpace::trouble() const {
  return "cannot hold more output in " + folder_ + ": " + std::generic_category().message(error_);
}

std::shared_ptr<SpillFile> SpoolSpace::open() {
  std::erase_if(files_, [](const std::weak_ptr<SpillFile>& file) { return file.expired(); });
  if (files_.size() < kMostFiles) {
    if (Descriptor descriptor = nameless_file(folder_)) {
      auto file = std::make_shared<SpillFile>(SpillFile{std::move(descriptor)});
      files_.push_back(file);
      return file;
    }
    error_ = errno;
  }
  return files_.empty() ? nullptr : files_.back().lock();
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
  if (index == blocks_.size() && file_->free_blocks.empty()) {
    blocks_.push_back(std::exchange(file_->end, file_->end + off_t{SpoolSpace::kBlockSize}));
  } else if (index == blocks_.size()) {
    blocks_.push_back(file_->free_blocks.back());
    file_->free_blocks.pop_back();
  }
  return {blocks_[index] + static_cast<off_t>(offset), SpoolSpace::kBlockSize - offset};
}

bool Spool::spill(std::string_view bytes) {
  if (!file_) file_ = space_.open();
  if (!file_) return false;
  std::uint64_t position = written_;
  while (!bytes.empty()) {
    const Extent room = extent_at(position);
    const ssize_t size = ::pwrite(file_->descriptor.get(), bytes.data(),
                                  std::min(bytes.size(), room.size), room.start);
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
      ::splice(pipe, nullptr, file_->descriptor.get(), &room.start, room.size, SPLICE_F_NONBLOCK);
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
  const ssize_t size = ::pread(file_->descriptor.get(), piece.data(), piece.size(), extent.start);
  if (size <= 0) throw_cannot("read back output from", space_.folder_, size < 0 ? errno : EIO);
  piece.resize(static_cast<std::size_t>(size));
  drop(piece.size());
}

// From here on no other spool writes to the file, and this one only beyond what it has read.
bool Spool::claim_file() {
  if (file_.use_count() > 1) return false;
  std::erase_if(space_.files_, [this](const auto& file) { return file.lock() == file_; });
  return true;
}

ssize_t Spool::send_to(int fd) {
  Extent extent = oldest();
  const ssize_t size = ::sendfile(fd, file_->descriptor.get(), &extent.start, extent.size);
  if (size > 0) drop(static_cast<std::size_t>(size));
  return size;
}

// Giving back each block once it is copied keeps the output from taking its room twice over.
ssize_t Spool::send_to_file(int file) {
  if (read_ > 0 && read_ % SpoolSpace::kBlockSize == 0) {
    ::fallocate(file_->descriptor.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                blocks_[(read_ / SpoolSpace::kBlockSize) - 1], SpoolSpace::kBlockSize);
  }
  return send_to(file);
}

ssize_t Spool::send_to_pipe(int pipe) { return claim_file() ? send_to(pipe) : 0; }

void Spool::forget_recent() {
  space_.memory_used_ -= recent_.size();
  std::string().swap(recent_);
}

void Spool::clear() {
  forget_recent();
  // Blocks are used again as they are, which is faster than giving them back one by one.
  for (const off_t block : blocks_) file_->free_blocks.push_back(block);
  file_.reset();
  blocks_.clear();
  read_ = written_ = 0;
}

}  // namespace weft::batch
