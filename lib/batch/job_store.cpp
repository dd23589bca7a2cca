#include "batch/job_store.hpp"

#include <algorithm>

#include "batch/wire.hpp"

namespace weft::batch {
namespace {

// Each call of `visit` covers fields that tend to change together.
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

void JobStore::push_back(const Job& job) {
  if (size() % kJobsPerBlock == 0) {
    if (!blocks_.empty()) blocks_.back().bytes.shrink_to_fit();
    blocks_.emplace_back();
  }
  Block& block = blocks_.back();
  offsets_.push_back(block.bytes.size());
  Packer pack(block.bytes);
  pack(job.name);
  std::size_t position = 0;
  for_each_stored_field(job, [&](const auto&... fields) {
    field_.clear();
    Packer{field_}(fields...);
    if (position == block.model.size()) block.model.push_back(field_);
    const std::string& model = block.model[position++];
    const auto shared =
        field_ == model
            ? model.size()
            : static_cast<std::size_t>(
                  std::mismatch(field_.begin(), field_.end(), model.begin(), model.end()).first -
                  field_.begin());
    pack(shared, std::string_view(field_).substr(shared));
  });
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
  auto model = blocks_[index / kJobsPerBlock].model.begin();
  std::string field;
  for_each_stored_field(job, [&](auto&... fields) {
    field.assign(*model++, 0, unpack.read<std::size_t>());
    field.append(unpack.read<std::string_view>());
    Unpacker{field}(fields...);
  });
  return job;
}

}  // namespace weft::batch
