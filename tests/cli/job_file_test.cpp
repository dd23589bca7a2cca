#include "cli/job_file.hpp"

#include <gmock/gmock.h>

#include "cli/quote.hpp"
#include "cli/sandbox.hpp"

namespace weft::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class JobFiles : public testing::Test {
 protected:
  void copy_samples() {
    sandbox_.out("cp -r " + quote(WEFT_SOURCE_DIR "/tests/cli/samples/v1") + " 'my [dir]'");
  }

  batch::Job job_in(std::string_view toml, std::string_view name, const Policy& policy = {}) {
    const JobFile file = load_job_file(sandbox_.write("f.toml", toml), policy);
    return file.graph.job(file.graph.find(name).value());
  }

  Sandbox sandbox_;
};

TEST_F(JobFiles, Version1TomlRunsOnceFromAnyFolder) {
  copy_samples();
  EXPECT_EQ(sandbox_.out("weft -f 'my [dir]/pipeline.toml'"),
            "ONE\nTWO, THREE\n0.5 sgd\n0.001 sgd\nhello x y\nhello z\n3\n");
  EXPECT_EQ(sandbox_.out("cd 'my [dir]' && weft -f pipeline.toml"), "");
}

TEST_F(JobFiles, Version1JsonLinesMayNameLaterJobs) {
  copy_samples();
  EXPECT_EQ(sandbox_.out("weft -f 'my [dir]/pipeline.jsonl'"), "ONE\nTWO, THREE\nnote on 0\n");
}

TEST_F(JobFiles, AnEditedRowRerunsOnlyItsOwnJobsAndWhatFollows) {
  copy_samples();
  sandbox_.out(
      "cd my*; weft -f pipeline.jsonl; printf 'id,word\\nb,\"two, three\"\\na,1\\n' >samples.csv");
  EXPECT_EQ(sandbox_.out("cd my*; weft -t -f pipeline.jsonl 2>&1 >/dev/null"),
            "echo 1\ntr a-z A-Z < raw/a.txt\ncat loud/* note.txt\n");
}

TEST_F(JobFiles, TheProgramThatRunNamesIsAnInput) {
  EXPECT_THAT(job_in("[job.a]\nrun = 'A=1 ./tool x | wc'\ninputs = 'i'", "a").inputs,
              ElementsAre("i", "./tool"));
}

TEST_F(JobFiles, AStringRunsInStrictBash) {
  sandbox_.write("f.toml", "[job.a]\nrun = 'false | true; echo went on'");
  const Ran ran = sandbox_.run("weft -f f.toml");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.out, "");
}

TEST_F(JobFiles, AnArrayIsNeverReadByAShell) {
  EXPECT_THAT(job_in(R"(job.a = { run = ["echo", "$A; '", "", "x{v}"], each.matrix.v = ["\"' "] })",
                     "a/%22%27%20")
                  .arguments,
              ElementsAre("echo", "$A; '", "", "x\"' "));
}

TEST_F(JobFiles, AJobOverridesTheFlagsWhichOverrideTheDefaults) {
  const std::string toml =
      "defaults.attempts = 2\njob.a.run = 'x'\njob.b = {run = 'x', attempts = 4}";
  EXPECT_EQ(job_in(toml, "a").retry.attempts, 2);
  EXPECT_EQ(job_in(toml, "a", {.attempts = 3}).retry.attempts, 3);
  EXPECT_EQ(job_in(toml, "b", {.attempts = 3}).retry.attempts, 4);
}

TEST_F(JobFiles, AFileSavedOnWindowsGivesTheSameCommand) {
  EXPECT_EQ(job_in("\xEF\xBB\xBF[job.a]\r\nrun = '''\r\nx\r\ny'''\r\n", "a").arguments.back(),
            "x\ny");
}

struct BadFile {
  const char* name;
  const char* text;
  const char* message;
};

class BadJobFile : public testing::TestWithParam<BadFile> {};

TEST_P(BadJobFile, IsRefusedWithItsLineBeforeAnythingRuns) {
  const auto [name, text, message] = GetParam();
  const bool toml = std::string_view(name).ends_with("toml");
  Sandbox sandbox;
  sandbox.write("twice.csv", "id\na\nb\na\n");
  sandbox.write("out.csv", "id\na\n../../b\n");
  sandbox.write(name, text + std::string(toml ? "\n[job.canary]\nrun = 'touch X'\n"
                                              : "\n{\"id\":\"canary\",\"run\":\"touch X\"}\n"));
  const Ran ran = sandbox.run(std::string("weft -j2 -f ") + name);
  EXPECT_EQ(ran.status, 255);
  EXPECT_THAT(ran.err, testing::ContainsRegex(name + std::string(message)));
  EXPECT_FALSE(sandbox.has("X"));
}

INSTANTIATE_TEST_SUITE_P(
    Faults, BadJobFile,
    testing::ValuesIn(std::vector<BadFile>{
        {"f.toml", "new = 1\nversion = 2", ":2: the file is version 2"},
        {"f.toml", "\n[jobs.a]", ":2: unknown key 'jobs'"},
        {"f.toml", "[job.a]\nrun = 'x'\nneed = 'b'", ":3: unknown key 'need'"},
        {"f.toml", "[defaults]\nrun = 'x'", ":2: unknown key 'run'"},
        {"f.toml", "[job.a]\nrun = x", ":2: "},
        {"f.toml", "[job.a]\nrun = 'x'\n[job.a]", ":3: "},
        {"f.toml", "[job.a]\ntimeout = 1", ":1: job 'a' has no run"},
        {"f.toml", "[job.a]\nrun = 'x'\ntimeout = 'soon'", ":3: timeout: 'soon' is not"},
        {"f.toml", "[job.a]\nrun = 'x'\nattempts = 0", ":3: attempts must be at least 1"},
        {"f.toml", "[job.a]\nrun = \"x\\u0000\"", ":2: run holds a NUL"},
        {"f.toml", "[job.a]\nrun = 'x {url}'", ":2: .url. names no column"},
        {"f.toml", "[job.a]\nrun = 'x'\nneeds = [\n'b']", ":4: there is no job named 'b'"},
        {"f.toml", "[job.a]\nrun = 'x'\neach = 'b'", ":3: there is no job named 'b'"},
        {"f.toml", "[job.a]\nrun = 'x'\neach = 'canary'", ":3: 'canary' has no each"},
        {"f.toml", "job.a = {run='x', each='b'}\njob.b = {run='x', each='a'}",
         ":.: .*cycle: . -> . -> ."},
        {"f.toml", "job.a = {run='x', needs='b'}\njob.b = {run='x', after='a'}", ":.: .*cycle"},
        {"f.toml", "[job.a]\nrun = 'x'\neach.csv = 'none.csv'", ":3: cannot read none.csv"},
        {"f.toml", "[job.a]\nrun = 'x'\neach.glob = '*.none'", ":3: no file matches"},
        {"f.toml", "[job.a]\nrun = 'x'\neach.csv = 'twice.csv'", ":1: .*a/a.*twice.csv:4"},
        {"f.toml", "[job.a]\nrun = 'x'\neach.csv = 'out.csv'\nstdout = 'o/{id}'",
         ":4: a value leads out.*out.csv:3"},
        {"f.toml", "[job.a]\nrun = 'x'\neach.matrix.v = ['/etc/x']\nstdout = '{v}'",
         ":4: a value leads out"},
        {"f.toml", "job.a = {run='x', stdout='o'}\njob.b = {run='y', outputs='./o'}", ":2: "},
        {"f.toml", "[job.a]\nrun = 'x'\nuses.gpu = 1", ":1: .*gpu"},
        {"f.toml", "resources.db = 1\n[job.a]\nrun = 'x'\nuses.db = 2", ":2: .*db"},
        {"f.toml", "[resources]\ngpu = ['a;b']", ":2: the token 'a;b'"},
        {"f.jsonl", "{\"id\":\"a\",\"run\":\"x\"}\n\n{\"id\":\"a\",\"run\":\"y\"}", ":3: "},
        {"f.jsonl", R"({"run":"x"})", ":1: the job has no id"},
        {"f.jsonl", R"({"id":"a","run":"x","run":"y"})", ":1: the key 'run' is given twice"},
        {"f.jsonl", R"({"id":"a","run":"x",})", ":1: bad JSON at column 21"},
        {"f.jsonl", R"({"id":"a","run":"x"} {})", ":1: bad JSON at column 22"},
        {"f.jsonl", "{\"id\":\"\xff\",\"run\":\"x\"}",
         ":1: bad JSON at column 8: this is not UTF-8"},
        {"f.jsonl", "{\"id\":\"\t\"}", ":1: bad JSON at column 8: a tab"},
        {"f.jsonl", R"({"id":"C:\data"})", ":1: bad JSON at column 11: a backslash"},
        {"f.jsonl", R"({"id":"C:\users"})", ":1: bad JSON at column .*: a backslash"},
        {"f.jsonl", R"({"name":"a","cmd":"x"})", ":1: unknown key 'name'.* run"},
        {"f.toml", "\n\n[job.a]\nrun =", ":4: "},
        {"f.jsonl", "[", ":1: each line must be one JSON object"},
    }));

TEST_F(JobFiles, JoinedJsonLinesAreReadFromAPipe) {
  EXPECT_EQ(sandbox_.out(R"(
    mark() { printf '\xEF\xBB\xBF%s\r\n' "$1"; }
    weft -k -f <(mark '{"id":"a","run":"echo a"}'; mark; mark '{"id":"b","run":"echo b"}'))"),
            "a\nb\n");
}

TEST_F(JobFiles, TheJobsOfAPipeRunInTheCurrentFolder) {
  EXPECT_EQ(sandbox_.out(R"(
    echo here > f; job='{"id":"a","run":"cat f"}'
    weft -f <(echo "$job"); weft -f - <<<"$job"; weft -f /dev/stdin <<<"$job")"),
            "here\nhere\nhere\n");
}

TEST_F(JobFiles, ALargeFileKeepsEveryJobAndBlamesTheRightRow) {
  const std::string toml =
      "job.a = {run = 'x {}', each.lines = 'n'}\njob.b = {run = 'y {}', each = 'a'}";
  sandbox_.out("seq 7000 >n");
  const JobFile file = load_job_file(sandbox_.write("f.toml", toml));
  ASSERT_EQ(file.graph.size(), 14000);
  for (batch::Graph::Node i = 0; i < 7000; ++i) {
    ASSERT_THAT(file.graph.job(7000 + i).arguments, ElementsAre("y", std::to_string(i + 1)));
  }
  sandbox_.out("(seq 2500; seq 7000) >n");
  EXPECT_THAT(refusal_of([&] { return job_in(toml, ""); }), HasSubstr("n:2501)"));
}

TEST_F(JobFiles, TooManyJobsAreRefusedBeforeAnyIsMade) {
  std::string toml = "[job.a]\nrun = 'x'\n[job.a.each.matrix]\n";
  for (char axis = 'a'; axis <= 'z'; ++axis) toml += axis + std::string(" = [1, 2, 3, 4, 5, 6]\n");
  EXPECT_THAT(refusal_of([&] { return job_in(toml, ""); }), HasSubstr("limit of 10000000 jobs"));
}

TEST(JsonLines, ALineTakesNothingFromTheOneBefore) {
  Sandbox sandbox;
  const std::string text =
      R"({"id": "a", "run": ["./p", -12, 1.50, true, "\u00e9\n\"x"], "stdout": "o", "outputs": ["f"],)"
      R"( "attempts": 3, "retry_on": [4], "uses": {"cpus": 2}})"
      "\n\xEF\xBB\xBF"
      R"({"needs": "a", "stdout": null, "\u0069d": "b", "run": "./q x > y"})"
      "\n"
      R"({"id": "c", "run": "r  x"})";
  const batch::Graph graph = load_job_file(sandbox.write("f.jsonl", text)).graph;
  EXPECT_THAT(graph.job(0).arguments, testing::ElementsAre("./p", "-12", "1.50", "true", "é\n\"x"));
  const batch::Job second = graph.job(1);
  EXPECT_EQ(second.name, "b");
  EXPECT_EQ(second.arguments.back(), "./q x > y");
  EXPECT_THAT(second.inputs, testing::ElementsAre("./q"));
  EXPECT_TRUE(second.stdout_path.empty() && second.outputs.empty() && second.retry.on.empty());
  EXPECT_EQ(second.retry.attempts, 1);
  EXPECT_EQ(second.uses.slots, 1);
  const batch::Job third = graph.job(2);
  EXPECT_THAT(third.arguments, testing::ElementsAre("r", "x"));
  EXPECT_TRUE(third.display.empty() && third.inputs.empty());
}

TEST(JsonLines, ALongFileIsReadWholeAndItsFirstFaultIsTheOneNamed) {
  Sandbox sandbox;
  std::string text;
  for (int i = 1; i <= 5000; ++i) {
    const std::string more = i % 3 == 0 ? R"(, "timeout": 1, "inputs": ["x"])" : "";
    text += R"({"id": "j)" + std::to_string(i) + R"(", "run": ["p", "{id}"])" + more + "}\n";
  }
  const batch::Graph graph = load_job_file(sandbox.write("f.jsonl", text)).graph;
  ASSERT_EQ(graph.size(), 5000);
  for (batch::Graph::Node node = 0; node < graph.size(); ++node) {
    const batch::Job job = graph.job(node);
    ASSERT_EQ(job.arguments.at(1), "j" + std::to_string(node + 1));
    ASSERT_EQ(job.inputs.size(), node % 3 == 2 ? 1 : 0);
    ASSERT_EQ(job.timeout.endless(), node % 3 != 2);
  }
  EXPECT_THAT(refusal_of([&] { return load_job_file(sandbox.write("f.jsonl", text + "{")); }),
              testing::HasSubstr("f.jsonl:5001: bad JSON"));
  EXPECT_THAT(
      refusal_of([&] { return load_job_file(sandbox.write("f.jsonl", text + text + "{")); }),
      testing::HasSubstr("f.jsonl:5001: job 'j1' is defined twice"));
}

}  // namespace
}  // namespace weft::cli
