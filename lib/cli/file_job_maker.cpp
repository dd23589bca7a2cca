#include "cli/file_job_maker.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>

#include "cli/record_reader.hpp"

namespace weft::cli {

FileJobMaker::FileJobMaker(const std::string& path, const FileSettings& settings,
                           const Policy& policy, bool tag)
    : tag_(tag) {
  blank_.origin = path + ':';
  if (!names_descriptor(path)) blank_.directory = std::filesystem::path(path).parent_path();
  settings.defaults.policy.apply_to(blank_);
  policy.apply_to(blank_);
  blank_.uses = settings.defaults.uses.value_or(batch::Demand{});
  for (const auto& [name, resource] : settings.resources) {
    if (!resource.tokens.empty()) vocabulary_.tokens.push_back(name);
  }
}

void FileJobMaker::make_one(const JobSpec& spec, LinkedJob& made) const {
  start(spec, made.job);
  made.job.name = spec.name.text;
  fill(JobTemplate(spec, vocabulary_, shell_), {.id = spec.name.text, .sequence = 1}, made);
}

void FileJobMaker::make_each(const JobSpec& spec, const EachRows& rows,
                             const std::function<void(const LinkedJob&)>& take) const {
  Vocabulary vocabulary = vocabulary_;
  vocabulary.columns = rows.names();
  vocabulary.width = rows.names().size();
  const auto clash = std::ranges::find_first_of(vocabulary.columns, vocabulary.tokens);
  if (clash != vocabulary.columns.end()) {
    throw BadLine(spec.each->line, "'" + *clash + "' names both a column and a resource");
  }
  const JobTemplate patterns(spec, vocabulary, shell_);
  LinkedJob made;
  start(spec, made.job);
  std::size_t row = 0;
  rows.for_each([&](const Row& cells, const std::string& id) {
    made.job.name.assign(spec.name.text).append("/").append(id);
    try {
      fill(patterns, {.cells = cells, .id = id, .sequence = ++row}, made);
    } catch (const BadLine& bad) {
      throw BadLine(bad.line, bad.what() + rows.mention(row - 1));
    }
    take(made);
  });
}

// Sets what all the jobs of `spec` share. Other members keep their storage, for `fill` to use.
void FileJobMaker::start(const JobSpec& spec, batch::Job& job) const {
  job.origin = blank_.origin;
  job.directory = blank_.directory;
  job.timeout = blank_.timeout;
  job.retry = blank_.retry;
  absl::StrAppend(&job.origin, spec.name.line);
  spec.policy.apply_to(job);
  job.uses = spec.uses ? *spec.uses : blank_.uses;
}

void FileJobMaker::fill(const JobTemplate& patterns, const Values& values, LinkedJob& made) const {
  if (tag_) made.job.tag = made.job.name + '\t';
  patterns.fill(values, made);
}

}  // namespace weft::cli
