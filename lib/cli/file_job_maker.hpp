#pragma once

#include <functional>
#include <string>
#include <weft/batch/job.hpp>

#include "cli/each_rows.hpp"
#include "cli/graph_writer.hpp"
#include "cli/job_template.hpp"

namespace weft::cli {

/// Turns the entries of a job file into jobs. It does not change, so threads may share it.
class FileJobMaker {
 public:
  /// `policy` takes precedence over the file's defaults. With `tag`, output is tagged with each
  /// job's name.
  FileJobMaker(const std::string& path, const FileSettings& settings, const Policy& policy,
               bool tag);

  /// What the file's paths are relative to.
  [[nodiscard]] const std::string& directory() const { return blank_.directory; }

  /// Makes the job of an entry without `each`, in the storage of `made`. Throws: BadLine.
  void make_one(const JobSpec& spec, LinkedJob& made) const;

  /// Passes on the job for each of `rows`. Throws: BadLine.
  void make_each(const JobSpec& spec, const EachRows& rows,
                 const std::function<void(const LinkedJob&)>& take) const;

 private:
  void start(const JobSpec& spec, batch::Job& job) const;
  void fill(const JobTemplate& patterns, const Values& values, LinkedJob& made) const;

  batch::Job blank_;  // What every job starts from.
  bool tag_;
  Shell shell_ = Shell::for_job_files();
  Vocabulary vocabulary_{.named = true, .has_id = true, .width = 0};
};

}  // namespace weft::cli
