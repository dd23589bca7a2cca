// The floor for a job runner: a thread per slot that calls vfork and reads two pipes. It keeps no
// journal and cannot stop a job. It uses only the C library.
//
// usage: weft_bench_bare_loop JOBS SLOTS PROGRAM

#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

std::atomic<long> jobs_left;
std::atomic<bool> failed;

void run_one(char* program, long number) {
  // It gets its number, as it does from the others: with one argument, `true` loads the locale.
  std::array<char, 24> digits{};
  std::snprintf(digits.data(), digits.size(), "%ld", number);
  const std::array<char*, 3> argv{program, digits.data(), nullptr};
  std::array<int, 2> out{};
  std::array<int, 2> err{};
  if (pipe2(out.data(), O_CLOEXEC) != 0 || pipe2(err.data(), O_CLOEXEC) != 0) std::abort();
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions): it is the floor.
  if (pid == 0) {
    dup2(out[1], 1);
    dup2(err[1], 2);
    execv(program, argv.data());
    _exit(127);
  }
  close(out[1]);
  close(err[1]);
  std::array<char, 4096> buffer;
  for (const int pipe : {out[0], err[0]}) {
    while (read(pipe, buffer.data(), buffer.size()) > 0) {
    }
    close(pipe);
  }
  int status = 0;
  if (pid < 0 || waitpid(pid, &status, 0) != pid || status != 0) failed = true;
}

void* run_slot(void* program) {
  for (long number = jobs_left--; number > 0; number = jobs_left--) {
    run_one(static_cast<char*>(program), number);
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  std::array<pthread_t, 256> threads{};
  const std::size_t slots = argc == 4 ? std::strtoul(argv[2], nullptr, 10) : 0;
  if (slots == 0 || slots > threads.size()) return 2;
  jobs_left = std::strtol(argv[1], nullptr, 10);
  for (std::size_t i = 0; i < slots; ++i) pthread_create(&threads[i], nullptr, run_slot, argv[3]);
  for (std::size_t i = 0; i < slots; ++i) pthread_join(threads[i], nullptr);
  return failed ? 1 : 0;
}
