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

bool is_literal(const std::string& text) { return text.find('{') == std::string::npos; }

Pattern read_pattern(const Located& source, const Vocabulary& vocabulary) {
  return at_line(source.line, [&] {
    Pattern pattern(source.text, vocabulary);
    pattern.forbid_granted("anything but run");
    return pattern;
  });
}

}  // namespace

JobTemplate::JobTemplate(const JobSpec& spec, const Vocabulary& vocabulary, const Shell& shell)
    : spec_(spec), shell_(shell) {
  if (!spec.run_is_array) plain_ = read_plain_command(spec.run.front());
  if (spec.run_is_array ? !std::ranges::all_of(spec.run, is_literal) : !plain_) {
    command_.emplace(read_command(spec, vocabulary, shell));
  }
  const auto read = [&](const Located& source) {
    if (!is_literal(source.text)) patterns_.push_back(read_pattern(source, vocabulary));
  };
  for (const auto* list : {&spec.needs, &spec.after, &spec.inputs, &spec.outputs}) {
    std::ranges::for_each(*list, read);
  }
  read(spec.stdout_path);
}

void JobTemplate::fill(const Values& values, LinkedJob& made) const {
  auto pattern = patterns_.begin();
  const auto fill_text = [&](const Located& source, std::string& text) {
    if (is_literal(source.text)) {
      text = source.text;
    } else {
      text = pattern++->fill(values);
    }
  };
  const auto fill_list = [&](const std::vector<Located>& sources, std::vector<std::string>& texts) {
    texts.resize(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) fill_text(sources[i], texts[i]);
  };

  made.links.resize(spec_.needs.size() + spec_.after.size());
  auto link = made.links.begin();
  for (const auto* names : {&spec_.needs, &spec_.after}) {
    for (const Located& name : *names) {
      fill_text(name, link->name);
      link->line = name.line;
      link->must_succeed = names == &spec_.needs;
      ++link;
    }
  }
  batch::Job& job = made.job;
  fill_list(spec_.inputs, job.inputs);
  fill_list(spec_.outputs, job.outputs);
  fill_text(spec_.stdout_path, job.stdout_path);
  if (!is_literal(spec_.stdout_path.text)) check_stdout(patterns_.back(), job.stdout_path);
  fill_command(values, job);
}

void JobTemplate::fill_command(const Values& values, batch::Job& job) const {
  // The engine spells out a command that needs no shell by itself, which saves storing it twice.
  job.display.clear();
  std::string_view scripts_program;
  if (command_) {
    const std::string script = command_->script(values);
    if (!command_->is_direct()) job.display = script;
    job.arguments = command_->arguments(script);
    scripts_program = command_->program();
    for (const Placeholder& hole : command_->pattern().holes) {
      if (!hole.resource.empty()) job.uses.named.try_emplace(hole.resource, 1);
    }
  } else if (!plain_) {
    job.arguments = spec_.run;
  } else if (!plain_->needs_shell && shell_.only_starts(plain_->program)) {
    job.arguments = split_words(spec_.run.front(), std::move(job.arguments));
  } else {
    job.display = spec_.run.front();
    job.arguments = shell_.arguments_for(job.display, std::move(job.arguments));
    scripts_program = plain_->program;
  }

  const std::string_view program = job.display.empty() ? job.arguments.front() : scripts_program;
  if (program.find('/') != std::string::npos && program.find('\0') == std::string::npos) {
    job.inputs.emplace_back(program);
  }
}

void JobTemplate::check_stdout(const Pattern& pattern, const std::string& path) const {
  if (pattern.holes.empty()) return;
  const auto first_hole = std::ranges::find_if(pattern.text, is_hole) - pattern.text.begin();
  const std::size_t folder_size = pattern.text.rfind('/', static_cast<std::size_t>(first_hole)) + 1;
  const std::string_view inside = std::string_view(path).substr(folder_size);
  if (inside.empty() || inside.ends_with('/')) {
    throw BadLine(spec_.stdout_path.line, "stdout '" + path + "' names no file");
  }
  const bool leaves =
      path.starts_with('/') != pattern.text.starts_with('/') ||
      (inside.find("..") != std::string_view::npos &&
       *(std::filesystem::path("./").concat(inside).lexically_normal().begin()) == "..");
  if (leaves) {
    throw BadLine(spec_.stdout_path.line,
                  "a value leads out of the folder of stdout, to '" + path + "'");
  }
}

}  // namespace weft::cli
