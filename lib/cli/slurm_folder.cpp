#include "cli/slurm_folder.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "batch/files.hpp"
#include "batch/staged_file.hpp"

namespace weft::cli {

SlurmFolder::SlurmFolder() : path_(".weft-slurm-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) {
    batch::throw_cannot("create a folder for --slurm in", std::filesystem::current_path().native());
  }
}

std::string SlurmFolder::path(std::string_view name) const {
  return path_ + '/' + std::string(name);
}

void SlurmFolder::write(std::string_view name, std::string_view bytes) const {
  batch::StagedFile file(path(name));
  file.write(bytes);
  file.commit();
}

std::optional<std::string> SlurmFolder::read(std::string_view name) const {
  const std::ifstream file(path(name));
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void SlurmFolder::remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string SlurmFolder::input_name(std::size_t index) {
  return "input-" + std::to_string(index + 1);
}

Settings SlurmFolder::with_copied_inputs(Settings settings) const {
  for (std::size_t i = 0; i < settings.sources.size(); ++i) {
    const std::string copy = path(input_name(i));
    if (std::filesystem::exists(copy)) settings.sources[i].path = copy;
  }
  return settings;
}

}  // namespace weft::cli
