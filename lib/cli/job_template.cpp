#include "cli/job_template.hpp"

#include <algorithm>
#include <filesystem>

namespace weft::cli {
namespace {

CommandTemplate read_command(const JobSpec& spec, const Vocabulary& vocabulary,
                             const Shell& shell) {
  return at_line(spec.run_line, [&] {
    if (!spec.run_is_array) return CommandTemplate(spec.run.front(), vocabulary, shell);
    return CommandTemplate(quote_words(spec.run, vocabulary, shell.dialect), vocabulary, shell,
                           {.direct = true});
  });
}

bool is_literal(const std::string& word) {
  return std::ranges::none_of(word, [](char letter) { return letter == '{' || letter == '\0'; });
}

Pattern read_pattern(const Located& source, const Vocabulary& vocabulary) {
  return at_line(source.line, [&] {
    Pattern pattern(source.text, vocabulary);
    pattern.forbid_granted("anything but run");
    return pattern;
  });
}

void fill_all(const std::vector<Pattern>& patterns, const Values& values,
              std::vector<std::string>& filled) {
  filled.clear();
  for (const Pattern& pattern : patterns) filled.push_back(pattern.fill(values));
}

}  // namespace

JobTemplate::JobTemplate(const JobSpec& spec, const Vocabulary& vocabulary, const Shell& shell) {
  if (spec.run_is_array && std::ranges::all_of(spec.run, is_literal)) {
    words_ = &spec.run;
  } else {
    command_.emplace(read_command(spec, vocabulary, shell));
  }
  for (const Located& name : spec.needs) {
    prerequisites_.push_back({read_pattern(name, vocabulary), name.line, true});
  }
  for (const Located& name : spec.after) {
    prerequisites_.push_back({read_pattern(name, vocabulary), name.line, false});
  }
  for (const Located& path : spec.inputs) inputs_.push_back(read_pattern(path, vocabulary));
  for (const Located& path : spec.outputs) outputs_.push_back(read_pattern(path, vocabulary));
  if (spec.stdout_path) {
    stdout_ = read_pattern(*spec.stdout_path, vocabulary);
    stdout_line_ = spec.stdout_path->line;
  }
}

void JobTemplate::fill(const Values& values, batch::Job& job) const {
  // The engine spells out a command that needs no shell by itself, which saves storing it twice.
  const bool direct = !command_ || command_->is_direct();
  if (command_) {
    std::string script = command_->script(values);
    job.display = direct ? std::string_view() : script;
    job.arguments = command_->arguments(std::move(script));
    for (const Placeholder& hole : command_->pattern().holes) {
      if (!hole.resource.empty()) job.uses.named.try_emplace(hole.resource, 1);
    }
  } else {
    job.display.clear();
    job.arguments = *words_;
  }

  fill_all(inputs_, values, job.inputs);
  fill_all(outputs_, values, job.outputs);
  const std::string& program = direct ? job.arguments.front() : command_->program();
  if (program.find('/') != std::string::npos && program.find('\0') == std::string::npos) {
    job.inputs.push_back(program);
  }
  job.stdout_path = stdout_.fill(values);
  if (!stdout_.holes.empty()) check_stdout(job.stdout_path);
}

void JobTemplate::check_stdout(const std::string& path) const {
  const auto first_hole = std::ranges::find_if(stdout_.text, is_hole) - stdout_.text.begin();
  const std::size_t folder_size = stdout_.text.rfind('/', static_cast<std::size_t>(first_hole)) + 1;
  const std::string_view inside = std::string_view(path).substr(folder_size);
  if (inside.empty() || inside.ends_with('/')) {
    throw BadLine(stdout_line_, "stdout '" + path + "' names no file");
  }
  const bool leaves =
      path.starts_with('/') != stdout_.text.starts_with('/') ||
      (inside.find("..") != std::string_view::npos &&
       *(std::filesystem::path("./").concat(inside).lexically_normal().begin()) == "..");
  if (leaves) {
    throw BadLine(stdout_line_, "a value leads out of the folder of stdout, to '" + path + "'");
  }
}

}  // namespace weft::cli
