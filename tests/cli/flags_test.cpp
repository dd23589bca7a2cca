#include "cli/flags.hpp"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "cli/command_line.hpp"
#include "cli/quote.hpp"
#include "cli/sandbox.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""h;
using testing::ElementsAre;
using testing::HasSubstr;

Settings settings_for(const std::string& line) { return parse_command_line(split_words(line)); }

TEST(Flags, EndAtTheCommand) {
  const Settings settings = settings_for("-k0j3 --timeout=1.5 grep -v -k -- x ::: -j");
  EXPECT_TRUE(settings.run.keep_order);
  EXPECT_EQ(settings.run.slots, 3);
  EXPECT_EQ(settings.policy.timeout, 1500ms);
  EXPECT_THAT(settings.command, ElementsAre("grep", "-v", "-k", "--", "x"));
  EXPECT_THAT(settings.sources.at(0).values, ElementsAre("-j"));
  EXPECT_THAT(settings_for("-- -x y").command, ElementsAre("-x", "y"));
}

TEST(Flags, AValueMayLookLikeAFlagOrAList) {
  EXPECT_EQ(settings_for("-j -100000 x").run.slots, 1);
  EXPECT_EQ(settings_for("--colsep [,] x").table.column_separator, "[,]");
  EXPECT_EQ(settings_for("-d -- x").table.delimiter, "--");
  EXPECT_EQ(settings_for("--tagstring {} x").tag, "{}");
}

TEST(Flags, WhatIsWrongIsRefusedByName) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"--sshlogin a x", "unknown flag --sshlogin"},
           {"-kZ x", "unknown flag -Z"},
           {"-5 x", "unknown flag -5"},
           {"--keep x", "unknown flag --keep"},
           {"--timeout", "--timeout needs a value"},
           {"--csv=no x", "--csv: takes no value"},
           {"-j many x", "--jobs: 'many' is not"},
           {"--timeout 200% x", "--timeout: '200%' is not a duration"},
           {"--timeout -1 x", "--timeout: '-1'"},
           {"--halt now x", "--halt: 'now'"},
           {"--halt now,fail=0 x", "--halt: "},
           {"--retry-on 1,0 x", "--retry-on: '0'"},
           {"x :::: - -", "stdin can be only one"},
           {"--shard 0/2 x", "--shard: '0/2'"},
           {"--header 2 x", "--header: "},
           {"--results a.csv x", "--results: "},
           {"--pipe --block 2G x", "--block: "},
           {"--resume x", "need --joblog"},
           {"--joblog l --resume --fresh x", "contradict"},
           {"--status", "add -f FILE or --joblog FILE"},
           {"-f - --resume", "keeps no journal"},
           {"-f a.toml --csv", "--csv cannot be used with a job file"},
           {"-f a.toml x", "give no others"},
           {"--pipe x ::: a", "takes no ::: values"},
           {"x :::+ a", "needs a source before it"},
       }) {
    const std::string& arguments = line;
    EXPECT_THAT(refusal_of([&] { return settings_for(arguments); }), HasSubstr(message)) << line;
  }
}

TEST(Flags, EachShardHasItsOwnJournal) {
  EXPECT_EQ(settings_for("--joblog +log x").run.journal, "log.journal");
  EXPECT_EQ(settings_for("-f a.toml --shard 2/4").run.journal, "a.toml.2of4.journal");
  EXPECT_EQ(settings_for("--joblog /dev/null x").run.journal, "");
}

TEST(Units, AreReadAsInGnuParallel) {
  EXPECT_EQ(parse_duration("1d2h"), 26h);
  EXPECT_EQ(parse_duration("1m0.5s250ms"), 60750ms);
  EXPECT_EQ(parse_size("1.5K"), 1536);
  EXPECT_EQ(parse_size("2m"), 2'000'000);
  EXPECT_EQ(parse_size("1GiB"), 1U << 30U);
  EXPECT_EQ(parse_slots("50%", 5), 3);
  EXPECT_EQ(parse_slots("+2", 8), 10);
  EXPECT_EQ(parse_slots("-2", 8), 6);
  EXPECT_EQ(parse_slots("0", 8), 0);
  for (const char* const text : {"", "nan", "inf", "1.2.3", "1,5", "99999999999d"}) {
    EXPECT_THAT(refusal_of([&] { return parse_duration(text); }), HasSubstr("is not a duration"));
  }
}

TEST(Help, StartsWithExamplesAndFitsTwoScreens) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(help_text()), '\n');
  EXPECT_EQ(lines.front(), "Examples:");
  EXPECT_LE(lines.size(), 48);
  for (const std::string& line : lines) EXPECT_LE(line.size(), 80) << line;
}

TEST(Help, AndTheManPageNameEveryFlag) {
  const std::string man = contents_of(WEFT_SOURCE_DIR "/lib/cli/weft.1");
  for (const Flag& flag : all_flags()) {
    const std::vector<std::string> names = absl::StrSplit(std::string(flag.names), ',');
    for (const std::string& name : names) EXPECT_THAT(man, HasSubstr("Fl " + name.substr(1)));
    if (names.front() != "--will-cite") {
      EXPECT_THAT(std::string(help_text()), HasSubstr(names.front()));
    }
  }
}

TEST(Completion, OffersFlagsAndThenCommands) {
  Sandbox sandbox;
  EXPECT_EQ(sandbox.out(". " + quote(WEFT_SOURCE_DIR "/lib/cli/weft.bash") + R"(
    offer() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _weft weft; echo "${COMPREPLY[@]}"; }
    offer weft --resu
    offer weft --halt soon,f
    offer weft -j 4 -k mapfil)"),
            "--results --resume --resume-failed\nsoon,fail=1\nmapfile\n");
}

}  // namespace
}  // namespace weft::cli
