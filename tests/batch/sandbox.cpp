#include "batch/sandbox.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "batch/spawn.hpp"

namespace weft::batch::test {
namespace {

std::string take_file(const std::string& path) {
  std::string text = read_file(path);
  std::filesystem::resize_file(path, 0);
  return text;
}

}  // namespace

Job shell(const std::string& script, const std::string& name) {
  return {.name = name, .arguments = {"sh", "-c", script}};
}

std::string await_file(const std::string& path) {
  return "until [ -e " + path + " ]; do sleep 0.01; done; ";
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) { std::ofstream(path) << text; }

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Lines sorted(Lines lines) {
  std::sort(lines.begin(), lines.end());
  return lines;
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

void eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "the condition never held";
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "not refused";
}

std::vector<pid_t> survivors(const std::string& pid_file) {
  std::vector<pid_t> alive;
  for (const std::string& pid : lines_of(read_file(pid_file))) {
    const std::string status = read_file("/proc/" + pid + "/stat");
    if (!status.empty() && !contains(status, ") Z ")) alive.push_back(std::stoi(pid));
  }
  return alive;
}

Runner::Runner(const std::function<Summary()>& batch) : pid_(::fork()) {
  if (pid_ != 0) return;
  try {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::signal(signal, SIG_DFL);
    const Summary summary = batch();
    if (summary.signal != 0) die_by(summary.signal);
    exit_child(summary.exit_status());
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    exit_child(255);
  }
}

Runner::~Runner() {
  if (pid_ <= 0) return;
  send(SIGKILL);
  wait();
}

void Runner::send(int signal) const {
  ASSERT_GT(pid_, 0);
  ::kill(pid_, signal);
}

int Runner::wait() {
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

bool Runner::has_ended() const {
  siginfo_t info{};
  ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

bool Runner::is_suspended() const {
  return contains(read_file("/proc/" + std::to_string(pid_) + "/stat"), ") T ");
}

void Sandbox::SetUp() {
  before_ = std::filesystem::current_path();
  directory_ = std::filesystem::temp_directory_path() / "weft-batch-XXXXXX";
  ASSERT_NE(::mkdtemp(directory_.data()), nullptr);
  std::filesystem::current_path(directory_);
  out_ = Descriptor(::open(".out", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  err_ = Descriptor(::open(".err", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  options.out = out_.get();
  options.err = err_.get();
}

void Sandbox::TearDown() {
  std::filesystem::current_path(before_);
  std::filesystem::remove_all(directory_);
}

Summary Sandbox::run_jobs(std::vector<Job> jobs) {
  ListSource source(std::move(jobs));
  return run(source, options);
}

Summary Sandbox::run_graph(const Graph& graph) { return run(graph, options); }

std::string Sandbox::take_out() { return take_file(directory_ + "/.out"); }

std::string Sandbox::take_err() { return take_file(directory_ + "/.err"); }

}  // namespace weft::batch::test
