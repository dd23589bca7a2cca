#include "cli/flags.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "cli/limits.hpp"
#include "cli/record_reader.hpp"
#include "cli/refusal.hpp"
#include "cli/slurm.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using batch::Grouping;
using batch::Halt;
using batch::Resume;
using enum Flag::Scope;
using enum Flag::Takes;
using Value = const std::string&;

std::string not_empty(Value value) {
  if (value.empty()) throw Refusal("the value is empty");
  return value;
}

Halt parse_halt(Value value) {
  if (value == "never" || value == "0") return {};
  if (value == "1") return {.when = Halt::When::kSoon};
  if (value == "2") return {.when = Halt::When::kNow};

  const std::vector<std::string> parts = absl::StrSplit(value, absl::ByAnyChar(",="));
  const auto refuse = [&] {
    return Refusal("'" + value + "' is not never, or now or soon followed by ,fail=N, " +
                   ",success=N or ,done=N, where N is a count or a percentage above 0");
  };
  if (parts.size() != 3 || (parts[0] != "now" && parts[0] != "soon") ||
      (parts[1] != "fail" && parts[1] != "success" && parts[1] != "done")) {
    throw refuse();
  }
  Halt halt{.when = parts[0] == "now" ? Halt::When::kNow : Halt::When::kSoon};
  if (parts[1] == "success") halt.on = Halt::On::kSuccess;
  if (parts[1] == "done") halt.on = Halt::On::kDone;
  const std::string& amount = parts[2];
  const bool valid = amount.ends_with('%')
                         ? absl::SimpleAtod(amount.substr(0, amount.size() - 1), &halt.percent) &&
                               halt.percent > 0 && halt.percent <= 100
                         : absl::SimpleAtoi(amount, &halt.count) && halt.count > 0;
  if (!valid) throw refuse();
  return halt;
}

batch::Shard parse_shard(Value value) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(value, absl::MaxSplits('/', 1));
  batch::Shard shard;
  if (!absl::SimpleAtoi(parts.first, &shard.number) ||
      !absl::SimpleAtoi(parts.second, &shard.count) || shard.number < 1 ||
      shard.number > shard.count) {
    throw Refusal("'" + value + "' is not I/N with I from 1 to N, such as 2/4");
  }
  return shard;
}

double parse_load(Value value) {
  double load = 0;
  if (value.find_first_of("+-%") != std::string::npos || !absl::SimpleAtod(value, &load)) {
    load = static_cast<double>(parse_slots(value, available_processors()));
  }
  // The engine takes 0 for no limit.
  return std::max(0.01, load);
}

void set_slots(Settings& s, Value value) {
  s.slots_as_given = value;
  s.run.slots = static_cast<std::uint32_t>(parse_slots(value, available_processors()));
}

void set_terminal(Settings& s, Value /*value*/) {
  s.run.terminal = true;
  s.run.slots = 1;
  s.run.grouping = Grouping::kNone;
}

void set_header(Settings& s, Value value) {
  if (value != ":" && value != "1") throw Refusal("only ':', the first line, is supported");
  s.table.header = true;
}

void set_block(Settings& s, Value value) {
  s.block_bytes = parse_size(value);
  if (s.block_bytes == 0 || s.block_bytes > kMostHeldBytes) {
    throw Refusal("a block holds from 1 byte to " + std::to_string(kMostHeldBytes / kMiB) + " MiB");
  }
}

void set_workdir(Settings& s, Value value) {
  if (value == "...") throw Refusal("'...' is not supported: name a directory");
  s.workdir = not_empty(value);
}

void set_results(Settings& s, Value value) {
  if (value == "-" || value.ends_with(".csv") || value.ends_with(".tsv") ||
      value.ends_with(".json")) {
    throw Refusal("results go to a folder, not a table. For a table of jobs, use --joblog");
  }
  s.results = not_empty(value);
}

void set_joblog(Settings& s, Value value) {
  s.run.append_joblog = value.starts_with('+');
  s.run.joblog = not_empty(value.substr(s.run.append_joblog ? 1 : 0));
  if (s.run.joblog == "-") s.run.joblog = "/dev/stdout";
  // Whoever opened the descriptor chose whether to keep what it held.
  if (names_descriptor(s.run.joblog) && !s.run.joblog.starts_with("/dev/std"))
    s.run.append_joblog = true;
  if (std::error_code absent; std::filesystem::is_directory(s.run.joblog, absent)) {
    throw Refusal("'" + s.run.joblog + "' is a folder: name a file");
  }
}

void set_retry_on(Settings& s, Value value) {
  std::vector<int>& statuses = s.policy.retry_on.emplace();
  for (Value part : std::vector<std::string>(absl::StrSplit(value, ','))) {
    statuses.push_back(parse_status(part));
  }
}

// clang-format off
constexpr auto kFlags = std::to_array<Flag>({
    {"--tty", kNothing, kAny, set_terminal},
    {"-j,-P,--jobs,--max-procs", kValue, kAny, set_slots},
    {"--delay", kValue, kAny, [](Settings& s, Value v) { s.run.delay = parse_duration(v); }},
    {"--load", kValue, kAny, [](Settings& s, Value v) { s.run.max_load = parse_load(v); }},
    {"--memfree", kValue, kAny, [](Settings& s, Value v) { s.run.min_free_memory = parse_size(v); }},

    {"-a,--arg-file", kValue, kCommandLine, [](Settings& s, Value v) { s.sources.push_back({.path = v}); }},
    {"--link,--xapply", kNothing, kCommandLine, [](Settings& s, Value) { s.link = true; }},
    {"-0,--null", kNothing, kCommandLine, [](Settings& s, Value) { s.table.delimiter.emplace(1, '\0'); }},
    {"-d,--delimiter", kValue, kCommandLine, [](Settings& s, Value v) { s.table.delimiter = parse_escapes(not_empty(v)); }},
    {"-r,--no-run-if-empty", kNothing, kCommandLine, [](Settings& s, Value) { s.table.skip_blank = true; }},
    {"--colsep,--col-sep,-C", kValue, kCommandLine, [](Settings& s, Value v) { s.table.column_separator = not_empty(v); }},
    {"--csv", kNothing, kCommandLine, [](Settings& s, Value) { s.table.csv = true; }},
    {"--header", kValue, kCommandLine, set_header},
    {"-n,--max-args", kValue, kCommandLine, [](Settings& s, Value v) { s.rows_per_job = parse_count(v); }},
    {"-X", kNothing, kCommandLine, [](Settings& s, Value) { s.fill_command_line = true; s.repeat_words = true; }},
    {"-m", kNothing, kCommandLine, [](Settings& s, Value) { s.fill_command_line = true; s.repeat_words = false; }},
    {"-N,--max-replace-args", kValue, kCommandLine, [](Settings& s, Value v) { s.rows_per_job = parse_count(v); s.repeat_words = true; }},
    {"--pipe", kNothing, kCommandLine, [](Settings& s, Value) { s.pipe = true; }},
    {"--block,--block-size", kValue, kCommandLine, set_block},

    {"-I", kValue, kCommandLine, [](Settings& s, Value v) { s.all_placeholder = not_empty(v); }},
    {"-q,--quote", kNothing, kCommandLine, [](Settings& s, Value) { s.quote = true; }},
    {"--workdir,--work-dir,--wd", kValue, kCommandLine, set_workdir},
    {"--dry-run,--dryrun", kNothing, kAny, [](Settings& s, Value) { s.run.dry_run = true; }},
    {"-t,--verbose", kNothing, kAny, [](Settings& s, Value) { s.run.echo = true; }},

    {"-k,--keep-order", kNothing, kAny, [](Settings& s, Value) { s.run.keep_order = true; }},
    {"--line-buffer,--linebuffer,--lb", kNothing, kAny, [](Settings& s, Value) { s.run.grouping = Grouping::kLine; }},
    {"-u,--ungroup", kNothing, kAny, [](Settings& s, Value) { s.run.grouping = Grouping::kNone; }},
    {"--tag", kNothing, kAny, [](Settings& s, Value) { s.tag = "{}"; }},
    {"--tagstring,--tag-string", kValue, kCommandLine, [](Settings& s, Value v) { s.tag = v; }},
    {"--results,--res", kValue, kCommandLine, set_results},
    {"--bar,--progress,--eta", kNothing, kAny, [](Settings& s, Value) { s.progress = true; }},

    {"--halt,--halt-on-error", kValue, kAny, [](Settings& s, Value v) { s.run.halt = parse_halt(v); }},
    {"--timeout", kValue, kAny, [](Settings& s, Value v) { s.policy.timeout = parse_duration(v); }},
    {"--kill-after", kValue, kAny, [](Settings& s, Value v) { s.run.kill_after = parse_duration(v); }},
    {"--retries", kValue, kAny, [](Settings& s, Value v) { s.policy.attempts = std::max(1U, parse_count(v)); }},
    {"--retry-delay", kValue, kAny, [](Settings& s, Value v) { s.policy.retry_delay = parse_duration(v); }},
    {"--retry-on", kValue, kAny, set_retry_on},
    {"--joblog", kValue, kAny, set_joblog},
    {"--resume", kNothing, kAny, [](Settings& s, Value) { s.run.resume = Resume::kUnfinished; }},
    {"--resume-failed", kNothing, kAny, [](Settings& s, Value) { s.run.resume = Resume::kFailed; }},
    {"--fresh", kNothing, kAny, [](Settings& s, Value) { s.run.resume = Resume::kFresh; }},

    {"-f", kValue, kAny, [](Settings& s, Value v) { s.job_file = not_empty(v); }},
    {"--slurm", kValue, kAny, [](Settings& s, Value v) { s.slurm = parse_sbatch_options(v); }},
    {"--shard", kValue, kAny, [](Settings& s, Value v) { s.run.shard = parse_shard(v); }},
    {"--status", kNothing, kAny, [](Settings& s, Value) { s.status = true; }},
    {"--json", kNothing, kAny, [](Settings& s, Value) { s.json = true; }},
    {"--report", kValue, kAny, [](Settings& s, Value v) { s.report = not_empty(v); }},
    {"-h,--help", kNothing, kAny, [](Settings& s, Value) { s.help = true; }},
    {"--version", kNothing, kAny, [](Settings& s, Value) { s.version = true; }},
    {"--will-cite,--no-notice,--gnu", kNothing, kAny, [](Settings&, Value) {}},
});
// clang-format on

}  // namespace

std::string Flag::name() const {
  const std::size_t first_long = names.find("--");
  const std::string_view rest = names.substr(first_long == std::string_view::npos ? 0 : first_long);
  return std::string(rest.substr(0, rest.find(',')));
}

std::span<const Flag> all_flags() { return kFlags; }

}  // namespace weft::cli
