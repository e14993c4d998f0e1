#include "runtime/engines/spark/application.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>
#include <utility>

#include "runtime/engines/database.h"

namespace adql::spark {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view script =
#include "spark_application.inc"
    ;

/// How long Spark has to stop its jobs, or itself, before it is killed.
constexpr std::chrono::seconds patience(10);

std::vector<std::string> submit_command(const std::string& master, const std::string& folder) {
  const char* const home = std::getenv("SPARK_HOME");
  std::vector<std::string> words{
      home != nullptr ? fmt::format("{}/bin/spark-submit", home) : "spark-submit",
      "--master",
      master,
      "--deploy-mode",
      "client",
      "--name",
      "adqlc"};
  // The SQL needs the first two. Spark's web page would show queries to anyone who can connect.
  for (const std::string& setting : std::array<std::string, 5>{
           "sql.ansi.enabled=true", "sql.session.timeZone=UTC", "ui.enabled=false",
           "ui.showConsoleProgress=false", "sql.warehouse.dir=" + folder + "/warehouse"})
    words.insert(words.end(), {"--conf", "spark." + setting});
  words.insert(words.end(), {folder + "/application.py", folder});
  return words;
}

/// In a session of its own, so that Ctrl-C reaches only us, and we can end its jobs in order.
int spawn(std::vector<std::string> words, const std::string& log, pid_t& process) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  const int failure =
      posix_spawnp(&process, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

}  // namespace

Application::Application(std::string master) : master_(std::move(master)) {
  if (folder().empty()) fail_to_write("a temporary folder");
  requests_ = make_pipe("requests");
  replies_ = make_pipe("replies");
  start();
}

Application::~Application() {
  requests_.reset();
  const Clock::time_point deadline = Clock::now() + patience;
  while (!has_ended() && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  stop();
}

/// Java passes no descriptors on to Python, so the pipes have names.
std::shared_ptr<DiskFile> Application::make_pipe(const std::string& name) const {
  const std::string path = folder() + "/" + name;
  const int descriptor =
      mkfifo(path.c_str(), 0600) == 0 ? open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
  if (descriptor < 0) fail_to_write(path);
  return std::make_shared<DiskFile>(descriptor, path);
}

void Application::start() {
  const std::unique_ptr<ByteSink> file = open_sink(folder() + "/application.py");
  file->write(script);
  file->close();
  const int failure = spawn(submit_command(master_, folder()), folder() + "/log", process_);
  if (failure == 0) return;
  throw EngineError("cannot-connect"_code,
                    fmt::format("cannot start spark-submit: {}", std::strerror(failure)),
                    "install the cluster's version of Spark, and put it in PATH or set SPARK_HOME");
}

void Application::stop() {
  if (process_ < 0) return;
  kill(-process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(std::exchange(process_, -1), nullptr, 0));
}

bool Application::has_ended() {
  if (process_ >= 0 && waitpid(process_, nullptr, WNOHANG) != 0) process_ = -1;
  return process_ < 0;
}

std::optional<Json> Application::exchange(std::string& unsent) {
  if (received_.find('\n') == std::string::npos) {
    std::array<pollfd, 2> pipes{{{replies_->descriptor(), POLLIN, 0},
                                 {unsent.empty() ? -1 : requests_->descriptor(), POLLOUT, 0}}};
    poll(pipes.data(), pipes.size(), 50);
    const auto count = [](ssize_t bytes) {
      return static_cast<std::size_t>(std::max<ssize_t>(bytes, 0));
    };
    unsent.erase(0, count(write(requests_->descriptor(), unsent.data(), unsent.size())));
    std::array<char, 4096> bytes{};
    received_.append(bytes.data(), count(read(replies_->descriptor(), bytes.data(), bytes.size())));
  }
  const std::size_t end = received_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  Json reply = Json::parse(received_.substr(0, end));
  received_.erase(0, end + 1);
  return reply;
}

void Application::ask(const Json& request, const Progress& progress,
                      const Cancellation& cancellation) {
  cancellation.check();
  std::string unsent = spell_json(request);
  for (std::optional<Clock::time_point> deadline;;) {
    if (!deadline && cancellation.requested()) {
      unsent += spell_json({{"action", "cancel"}});
      deadline = Clock::now() + patience;
    }
    if (deadline && Clock::now() > *deadline) stop();
    const std::optional<Json> reply = exchange(unsent);
    if (reply && reply->contains("stages")) {
      progress(reply->at("stages"));
    } else if (reply && reply->empty()) {
      return;
    } else if (reply || has_ended()) {
      cancellation.check();
      if (!reply) throw_ended();
      throw_engine_failure("Spark", reply->value("sqlstate", ""), reply->value("error", ""));
    }
  }
}

/// The cause is the first error in Spark's log, or else its last line.
void Application::throw_ended() const {
  std::ifstream log(folder() + "/log");
  std::string cause;
  for (std::string line; cause.find(" ERROR ") == std::string::npos && std::getline(log, line);) {
    const bool is_routine = line.find(" INFO ") != std::string::npos || line.starts_with('\t');
    if (!line.empty() && !is_routine) cause = line;
  }
  throw EngineError("engine-failed"_code, fmt::format("spark-submit has ended: {:.500}", cause));
}

}  // namespace adql::spark
