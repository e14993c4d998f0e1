#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/json.h"
#include "runtime/io/scratch_folder.h"

namespace adql::spark {

/// A run of spark-submit on application.py, which takes one request at a time. Everything throws
/// Error.
class Application {
 public:
  using Progress = std::function<void(const Json& stages)>;

  explicit Application(std::string master);
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application();

  /// For the files that go with a request.
  const std::string& folder() const { return folder_.path(); }
  /// Returns when it is done. If it is cancelled, so are its jobs on the cluster.
  void ask(const Json& request, const Progress& progress, const Cancellation& cancellation);

 private:
  std::shared_ptr<DiskFile> make_pipe(const std::string& name) const;
  void start();
  void stop();
  bool has_ended();
  /// Sends what it can of `unsent`, and gives the next reply if one comes within a moment.
  std::optional<Json> exchange(std::string& unsent);
  [[noreturn]] void throw_ended() const;

  std::string master_;
  ScratchFolder folder_;
  std::shared_ptr<DiskFile> requests_;
  std::shared_ptr<DiskFile> replies_;
  std::string received_;
  pid_t process_ = -1;
};

}  // namespace adql::spark
