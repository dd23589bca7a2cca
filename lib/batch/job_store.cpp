#include "batch/job_store.hpp"

#include <algorithm>

#include "batch/wire.hpp"

namespace weft::batch {
namespace {

// Each call of `visit` covers a group of fields that tend to change together.
void for_each_stored_field(auto& job, auto visit) {
  visit(job.origin);
  visit(job.arguments);
  visit(job.display);
  visit(job.values);
  visit(job.recipe, job.directory, job.timeout, job.retry.attempts, job.retry.delay, job.retry.on,
        job.stdout_copy, job.stderr_copy, job.sequence_copy, job.extra_environment, job.input,
        job.tag);
  visit(job.stdout_path);
  visit(job.inputs);
  visit(job.outputs);
}

}  // namespace

[[gnu::noinline]] void ByteBuffer::grow(std::size_t size) { room_.resize(size + (size / 2)); }

void PackedFields::assign(const Job& job) {
  bytes_.clear();
  bytes_.append(job.name);
  std::size_t index = 0;
  for_each_stored_field(job, [&](const auto&... fields) {
    starts_[index++] = bytes_.view().size();
    Packer{bytes_}(fields...);
  });
  starts_[kGroups] = bytes_.view().size();
}

Job PackedFields::unpack() const {
  Job job{.name = std::string(name())};
  for_each_stored_field(job, Unpacker(bytes_.view().substr(starts_[0])));
  return job;
}

void JobStore::push_back(const PackedFields& job) {
  if (size() % kJobsPerBlock == 0) {
    if (!blocks_.empty()) blocks_.back().bytes.shrink_to_fit();
    blocks_.push_back({.model = job});
  }
  Block& block = blocks_.back();
  differences_.clear();
  Packer pack(differences_);
  pack(job.name());
  for (std::size_t i = 0; i < PackedFields::kGroups; ++i) {
    const std::string_view group = job.group(i);
    const std::string_view model = block.model.group(i);
    const auto* const parting =
        group == model ? group.end() : std::ranges::mismatch(group, model).in1;
    const auto shared = static_cast<std::size_t>(parting - group.begin());
    pack(shared, group.substr(shared));
  }
  offsets_.push_back(block.bytes.size());
  block.bytes += differences_.view();
}

std::string_view JobStore::bytes_from(std::size_t index) const {
  return std::string_view(blocks_[index / kJobsPerBlock].bytes).substr(offsets_[index]);
}

std::string_view JobStore::name(std::size_t index) const {
  return Unpacker(bytes_from(index)).read<std::string_view>();
}

Job JobStore::operator[](std::size_t index) const {
  Job job;
  Unpacker unpack(bytes_from(index));
  unpack(job.name);
  const PackedFields& model = blocks_[index / kJobsPerBlock].model;
  std::size_t group = 0;
  std::string field;
  for_each_stored_field(job, [&](auto&... fields) {
    field.assign(model.group(group++), 0, unpack.read<std::size_t>());
    field.append(unpack.read<std::string_view>());
    Unpacker{field}(fields...);
  });
  return job;
}

}  // namespace weft::batch
