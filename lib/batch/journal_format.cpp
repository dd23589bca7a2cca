#include "batch/journal_format.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <weft/batch/journal.hpp>

#include "batch/identity.hpp"

namespace weft::batch {
namespace {

using Json = nlohmann::json;
using std::chrono::microseconds;

constexpr std::array<const char*, 4> kStateNames{"started", "succeeded", "failed", "skipped"};
constexpr std::size_t kSealSize = std::string_view(R"(,"sum":"01234567"})").size();

std::string seal_for(std::string_view members) {
  const auto sum = static_cast<std::uint32_t>(hash_bytes(members));
  return absl::StrCat(R"(,"sum":")", absl::Hex(sum, absl::kZeroPad8), R"("})");
}

// A JSON string holds only UTF-8, and a file's name need not be that.
std::string exact_json(const std::string& bytes) try {
  const auto needs_no_escape = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(bytes, needs_no_escape)) return absl::StrCat("\"", bytes, "\"");
  return Json(bytes).dump();
} catch (const Json::type_error&) {
  return R"({"base64":")" + absl::Base64Escape(bytes) + R"("})";
}

std::string exact_json(const std::vector<std::string>& texts) {
  const auto append = [](std::string* list, const std::string& text) { *list += exact_json(text); };
  return '[' + absl::StrJoin(texts, ",", append) + ']';
}

// Adds members to a line, leaving out those that hold their default.
struct MemberWriter {
  std::string& line;

  void number(const char* key, std::integral auto value) const {
    if (value != 0) absl::StrAppend(&line, ",\"", key, "\":", value);
  }
  void text(const char* key, const auto& value) const {
    if (!value.empty()) absl::StrAppend(&line, ",\"", key, "\":", exact_json(value));
  }
  void hex(const char* key, std::uint64_t value) const {
    if (value == 0) return;
    absl::StrAppend(&line, ",\"", key, "\":\"", absl::Hex(value, absl::kZeroPad16), "\"");
  }
};

// Thrown for a line that has the right checksum and the wrong contents.
struct Malformed {};

// Reads the members of a line, giving the default for those left out.
struct MemberReader {
  const Json& object;

  template <class T>
  T number(const char* key, T limit = std::numeric_limits<T>::max()) const {
    const auto found = object.find(key);
    if (found == object.end()) return 0;
    if (!found->is_number_unsigned() || found->get<std::uint64_t>() > std::uint64_t(limit)) {
      throw Malformed{};
    }
    return found->get<T>();
  }
  // Bounded, so that readers can add two of these in nanoseconds.
  [[nodiscard]] microseconds time(const char* key) const {
    return microseconds(number<std::int64_t>(key, std::numeric_limits<std::int64_t>::max() / 2000));
  }
  [[nodiscard]] std::string text(const char* key) const {
    const auto found = object.find(key);
    return found == object.end() ? std::string() : bytes_of(*found);
  }
  [[nodiscard]] std::vector<std::string> texts(const char* key) const {
    std::vector<std::string> all;
    if (const auto found = object.find(key); found != object.end()) {
      for (const Json& item : found->get_ref<const Json::array_t&>()) all.push_back(bytes_of(item));
    }
    return all;
  }
  static std::string bytes_of(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    std::string bytes;
    if (!absl::Base64Unescape(value.at("base64").get<std::string>(), &bytes)) throw Malformed{};
    return bytes;
  }
  [[nodiscard]] std::uint64_t hex(const char* key) const {
    return object.contains(key) ? from_hex(text(key)) : 0;
  }
  static std::uint64_t from_hex(std::string_view digits) {
    std::uint64_t value = 0;
    const char* const begin = digits.data();
    const char* const end = begin + digits.size();
    if (digits.size() != 16 || std::from_chars(begin, end, value, 16).ptr != end) {
      throw Malformed{};
    }
    return value;
  }
};

Record decode_record(const MemberReader& read) {
  const std::string id = read.text("id");
  const auto* state = std::find(kStateNames.begin(), kStateNames.end(), read.text("state"));
  if (id.size() != 32 || state == kStateNames.end()) throw Malformed{};
  Record record;
  record.id = {MemberReader::from_hex(id.substr(0, 16)), MemberReader::from_hex(id.substr(16))};
  record.state = static_cast<State>(state - kStateNames.begin());
  record.sequence = read.number<std::uint64_t>("seq");
  record.name = read.text("name");
  record.command = read.text("command");
  record.values = read.texts("values");
  record.host = read.text("host");
  record.slot = read.number<std::uint32_t>("slot");
  record.attempts = read.number<std::uint32_t>("attempts");
  record.start = WallTime(read.time("start"));
  record.elapsed = read.time("elapsed");
  record.ending.exit_code = read.number<int>("exit", 255);
  record.ending.signal = read.number<int>("signal", 127);
  record.ending.timed_out = read.object.value("timed_out", false);
  record.ending.problem = read.text("problem");
  record.output_bytes = read.number<std::uint64_t>("bytes");
  record.stderr_tail = read.text("stderr");
  record.waited_for = read.text("waited_for");
  record.stamp = read.hex("stamp");
  record.claim = read.hex("claim");
  return record;
}

JournalLine decode_object(const MemberReader& read) {
  if (const int version = read.number<int>("weft_journal"); version > kJournalVersion) {
    throw Error(absl::StrCat("it has format version ", version, ", which needs a later weft"));
  }
  const std::string event = read.text("event");
  if (event == "job") return decode_record(read);
  if (event == "total") return TotalKnown{read.number<std::uint64_t>("jobs")};
  const WallTime time(read.time("time"));
  if (event == "run") {
    RunBegan began{time, read.number<std::uint64_t>("damaged")};
    if (read.object.contains("slots")) began.slots = read.number<std::uint32_t>("slots");
    return began;
  }
  if (event == "end") return RunEnded{time, read.object.value("complete", false)};
  throw Malformed{};
}

}  // namespace

std::string seal_line(std::string members) {
  absl::StrAppend(&members, seal_for(members), "\n");
  return members;
}

std::string encode_line(const RunBegan& event) {
  std::string line = absl::StrCat(std::string(kJournalMagic), kJournalVersion, R"(,"event":"run")");
  const MemberWriter write{line};
  write.number("time", event.time.time_since_epoch().count());
  write.number("damaged", event.damaged);
  if (event.slots) absl::StrAppend(&line, R"(,"slots":)", *event.slots);
  return seal_line(std::move(line));
}

std::string encode_line(const TotalKnown& event) {
  return seal_line(absl::StrCat(R"({"event":"total","jobs":)", event.jobs));
}

std::string encode_line(const RunEnded& event) {
  return seal_line(absl::StrCat(R"({"event":"end","time":)", event.time.time_since_epoch().count(),
                                R"(,"complete":)", event.complete ? "true" : "false"));
}

std::string encode_line(const Record& record) {
  std::string line =
      absl::StrCat(std::string(kRecordStart), R"(,"id":")", record.id.hex(), R"(","state":")",
                   kStateNames[static_cast<std::size_t>(record.state)], "\"");
  constexpr std::size_t kTypicalLine = 512;
  line.reserve(kTypicalLine);
  const MemberWriter write{line};
  write.number("seq", record.sequence);
  write.text("name", record.name);
  write.text("command", record.command);
  write.text("values", record.values);
  write.text("host", record.host);
  write.number("slot", record.slot);
  write.number("attempts", record.attempts);
  write.number("start", record.start.time_since_epoch().count());
  write.number("elapsed", std::chrono::duration_cast<microseconds>(record.elapsed).count());
  write.number("exit", record.ending.exit_code);
  write.number("signal", record.ending.signal);
  if (record.ending.timed_out) line += R"(,"timed_out":true)";
  write.text("problem", record.ending.problem);
  write.number("bytes", record.output_bytes);
  write.text("stderr", record.stderr_tail);
  write.text("waited_for", record.waited_for);
  write.hex("stamp", record.stamp);
  write.hex("claim", record.claim);
  return seal_line(std::move(line));
}

std::optional<JournalLine> decode_line(std::string_view line) {
  if (line.size() < kSealSize ||
      !line.ends_with(seal_for(line.substr(0, line.size() - kSealSize)))) {
    return std::nullopt;
  }
  try {
    return decode_object({Json::parse(line)});
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

}  // namespace weft::batch
