#include <gmock/gmock.h>

#include <random>

#include "cli/command_template.hpp"
#include "cli/sandbox.hpp"
#include "cli/shell_words.hpp"

namespace weft::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<std::string>& awkward_values() {
  static const std::vector<std::string> values{"a'b",
                                               "c\"d",
                                               "$(touch X)",
                                               "`touch X`",
                                               "one\ntouch X",
                                               "\xff\xfe",
                                               "{}{1}",
                                               "",
                                               "  a  b ",
                                               "*",
                                               "\\",
                                               "a\\\nb",
                                               "';touch X;'",
                                               "\";touch X;\"",
                                               "EOF",
                                               "\nEOF\ntouch X",
                                               "2",
                                               "$HOME",
                                               "\tx!y#",
                                               "a[$(touch X)]",
                                               "~",
                                               "\\`touch X\\`",
                                               ");touch X;("};
  return values;
}

Shell shell_named(const std::string& name) { return {.prefix = {name, "-c"}}; }

CommandTemplate bash_template(std::string_view source, const Vocabulary& vocabulary = {},
                              TemplateStyle style = {}) {
  static const Shell bash = shell_named("bash");
  return {source, vocabulary, bash, style};
}

std::string script_for(std::string_view source, const std::vector<std::string>& cells,
                       const Vocabulary& vocabulary = {}, TemplateStyle style = {}) {
  return bash_template(source, vocabulary, style).script({.cells = cells, .sequence = 7});
}

// A line of shell that runs `command` as weft would.
std::string invocation(const CommandTemplate& command, const std::string& value) {
  std::string line;
  for (const std::string& word : command.arguments(command.script({.cells = {&value, 1}}))) {
    line += quote(word) + ' ';
  }
  return line + '\n';
}

// Each prints its value between angle brackets.
class ValueArrives : public testing::TestWithParam<const char*> {};

TEST_P(ValueArrives, ByteForByteAndNeverRuns) {
  for (const char* const shell : {"bash", "dash"}) {
    const Shell runner = shell_named(shell);
    const CommandTemplate command(GetParam(), {}, runner);
    std::string script;
    std::string expected;
    for (const std::string& value : awkward_values()) {
      script += invocation(command, value);
      expected += '<' + value + '>';
    }
    Sandbox sandbox;
    EXPECT_EQ(sandbox.out(script), expected) << shell;
    EXPECT_FALSE(sandbox.has("X")) << shell;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Templates, ValueArrives,
    testing::Values(
        R"(printf '<%s>' {})", R"(printf '<%s>' "{}")", R"(printf '<%s>' '{}')",
        R"(/usr/bin/printf '<%s>' {})", R"(/usr/bin/printf %s "<{}>")",
        R"(/usr/bin/printf %s \<'{}'\>)", R"x(printf %s "$(printf '<%s>' {})")x",
        R"x(printf %s "$(printf %s "<{}>")")x", R"(v=`printf '<%s>' {}`; printf %s "$v")",
        R"(printf %s "`printf '<%s>' "{}"`")", R"(e=; printf %s "<$e{}>")",
        R"(printf '<%s>' {}>&1)", R"(printf '<%s>' {} # it's {})", R"(sh -c 'printf "<%s>" {}')",
        R"(bash -ec "printf %s '<{}>'")", R"(env A=1 /bin/bash -o pipefail -c 'printf %s "<{}>"')",
        R"(sh -c 'sh -c "printf \"<%s>\" {}"')", R"(sh -c 'printf "<%s>" "$1"' _ {})",
        R"(sh 2>&1 -c 'printf "<%s>" {}')", R"(printf %s {:q} | sed "1s/^/printf '<%s>' /" | sh)",
        R"x(printf %s "$(case a in a) printf '<%s>' {};; esac)")x",
        R"(v={}; eval 'printf "<%s>" "$v"')", R"(: ${v:-"'"}; printf '<%s>' {})",
        "printf '<'; head -c -1 <<EOF\n{}\nEOF\nprintf '>'",
        "cat >/dev/null <<'EOF'\nit's\nEOF\nprintf '<%s>' {}"));

TEST(Template, NoMixOfShellSyntaxLetsAValueRun) {
  const std::vector<std::string> pieces{
      "{}",      "{}",  "{}", " ",  " ",   "'",     "\"",      "`",      "$(",
      ")",       "(",   "\\", "#",  "\n",  ";",     "|",       "$x",     "${x:-",
      "}",       "$((", "))", "$'", "EOF", "echo ", "<<EOF\n", "sh -c ", "case a in a) ",
      ";; esac", "x=",  "<("};
  std::mt19937 random(1);
  std::string script;
  for (int accepted = 0; accepted < 400;) {
    std::string source = "echo ";
    for (auto n = 2 + random() % 7; n > 0; --n) source += pieces[random() % pieces.size()];
    if (source.find("{}") == std::string::npos) continue;
    const Shell shell = shell_named(accepted % 2 == 0 ? "bash" : "dash");
    if (refusal_of([&] { return CommandTemplate(source, {}, shell); }) != "(not refused)") continue;
    ++accepted;
    script += invocation(CommandTemplate(source, {}, shell),
                         awkward_values()[random() % awkward_values().size()]);
    script += "[ -e X ] && { printf 'ran in: %s\\n' " + quote(source) + " >>ran; rm X; }\n";
  }
  Sandbox sandbox;
  sandbox.run(script + "touch ran");
  ASSERT_TRUE(sandbox.has("ran"));
  EXPECT_EQ(contents_of(sandbox.path("ran")), "");
}

TEST(Template, APlaceholderThatTheShellWouldRunIsRefusedWithTheSafeSpelling) {
  for (const char* const source : {"eval echo {}",
                                   "true && eval \"x={}\"",
                                   "if x; then command eval '{}'; fi",
                                   "trap 'rm {}' 0",
                                   "sh -c 'eval {}'",
                                   "echo $(({} + 1))",
                                   "(( {} > 1 ))",
                                   "echo \"$[{}]\"",
                                   "let x={}",
                                   "for ((i = 0; i < {}; i++)); do :; done",
                                   "[[ a && {} -gt 1 ]]",
                                   "[[ ( 1 -eq {} ) ]]",
                                   "a[{}]=1",
                                   "a=([{}]=1)",
                                   "declare -i n={}",
                                   "echo ${x:{}}",
                                   "echo ${}",
                                   "echo \\{}",
                                   "printf -v {} x",
                                   "read {}",
                                   "echo >&{}",
                                   "cat <<'E'\n{}\nE",
                                   "cat <<E\n$(echo {})\nE"}) {
    EXPECT_THAT(refusal_of([&] { return bash_template(source); }), HasSubstr(". Write ")) << source;
  }
}

TEST(Template, TheJobNumberMayStandInArithmetic) {
  EXPECT_EQ(script_for("echo $(({#} - 1)) {}", {"a"}), "echo $((7 - 1)) a");
}

TEST(Template, OnlyALonePlaceholderOrNoCommandRunsTheValue) {
  EXPECT_EQ(script_for("", {"a; b"}), "a; b");
  EXPECT_EQ(script_for("{}", {"a; b"}), "a; b");
  EXPECT_EQ(script_for("{} x", {"a; b"}), "'a; b' x");
  EXPECT_EQ(script_for("{1}", {"a; b"}), "'a; b'");
}

TEST(Template, OtherBracesAreLeftAlone) {
  const std::string text =
      "echo {a,b} {1..3} {{.Id}} ${HOME} ${1} ${#} {name} {{end}} '{print $1}'";
  EXPECT_EQ(script_for(text, {"v"}), text);
}

TEST(Template, DoubledBracesGiveTheText) {
  const Vocabulary named{.named = true, .columns = {"name", "two words"}, .width = 2};
  EXPECT_EQ(script_for("x {{}} {{9}} {{name}} {{other}} ${name} {name.} {two words}", {"a.b", "c"},
                       named),
            "x {} {9} {name} {other} ${name} a c");
}

TEST(Template, ANameMatchesInAnyCaseUnlessItMatchesExactly) {
  const Vocabulary named{.named = true, .columns = {"URL", "N", "n"}};
  EXPECT_EQ(script_for("x {url} {n} {N}", {"1", "2", "3"}, named), "x 1 3 2");
}

TEST(Template, APlaceholderThatNamesNoColumnIsRefused) {
  EXPECT_THAT(refusal_of([] { return bash_template("x {2}", {.width = 1}); }),
              HasSubstr("{2} names no column: each job has 1 value. Write {{2}}"));
  EXPECT_THAT(
      refusal_of([] { return bash_template("x {nmae/}", {.named = true, .columns = {"name"}}); }),
      HasSubstr("{nmae/} names no column: the first row has {name}"));
}

TEST(Template, PerlExpressionsAndDeepNestingAreRefused) {
  EXPECT_THAT(refusal_of([] { return bash_template("x {= s/a/b/ =}"); }), HasSubstr("Perl"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "$(";
  EXPECT_THAT(refusal_of([&] { return bash_template(deep); }), HasSubstr("nests"));
}

TEST(Template, TheShellIsSkippedOnlyWhereThatChangesNothing) {
  EXPECT_THAT(bash_template("gzip -9 \"a {}\"").arguments(script_for("gzip -9 \"a {}\"", {"b'c"})),
              ElementsAre("gzip", "-9", "a b'c"));
  for (const char* const source :
       {"echo {}", "cd {}", "time ls {}", "A=1 ls {}", "ls * {}", "ls ~ {}", "ls $A {}", "ls {} >x",
        "ls {}; ls", "{1} x", "ls {a,b} {}", "ls '{}", "ls {} # x", "! ls {}"}) {
    EXPECT_FALSE(bash_template(source).is_direct()) << source;
  }
  EXPECT_FALSE(CommandTemplate("ls {}", {}, {.has_startup_files = true}).is_direct());
}

TEST(Template, RepeatingAWordKeepsItsQuotes) {
  const TemplateStyle repeat{.repeat_words = true};
  EXPECT_EQ(script_for("x -i\"{}\".c {#}", {"a", "b"}, {}, repeat), "x -i\"a\".c -i\"b\".c 7");
  EXPECT_EQ(script_for("sh -c 'x in/{} y'", {"a", "b"}, {}, repeat), "sh -c 'x in/a in/b y'");
}

TEST(Template, FishAndCshGetTheirOwnEscapes) {
  EXPECT_EQ(quote("a\\'!", Dialect::kFish), R"('a\\'"'"'!')");
  EXPECT_EQ(quote("a\\!\n", Dialect::kCsh), "'a\\\\!\\\n'");
}

TEST(PlainCommands, TheShortcutFindsWhatTheScannerDoes) {
  const std::vector<std::string> pieces{
      " ",        " ",         " ",  " ",    "a",          "./b", "2", "echo", "time",
      "function", "readarray", "-x", "case", "readarrays", "=",   ":", ",",    "+",
      "<",        ">",         "|",  "&",    ";",          "*",   "'", "$"};
  std::mt19937 random(7);
  int taken = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string command;
    for (auto left = 1 + (random() % 7); left > 0; --left) {
      command += pieces[random() % pieces.size()];
    }
    const std::optional<PlainCommand> plain = read_plain_command(command);
    if (!plain) continue;
    ++taken;
    const Scan scan = scan_shell(Pattern(command, {}), Dialect::kPosix);
    ASSERT_EQ(plain->needs_shell, scan.needs_shell) << command;
    ASSERT_EQ(plain->program, scan.program) << command;
  }
  EXPECT_GT(taken, 2000);
}

}  // namespace
}  // namespace weft::cli
