#include "adql/runtime/watch/watch.h"

#include "runtime/watch/growing_files.h"
#include "runtime/watch/state.h"

namespace adql::watch {

State::State(const std::string& folder, Access access, const Cancellation* cancellation)
    : tables_(std::make_unique<StateTables>(folder, access, cancellation)),
      files_(std::make_unique<GrowingFiles>(*tables_)) {}

State::~State() = default;

void State::atomically(const std::function<void()>& work) {
  tables_->atomically(work);
}

std::vector<Watch> State::watches(double now) {
  return tables_->watches(now);
}

const std::vector<Column>& State::columns(const Event& event) {
  return tables_->shape(event.group).columns;
}

void State::hide_unfinished_lines(const Federation& federation, ReadOptions& read) {
  files_->begin_poll(federation);
  read.text_filter = std::bind_front(&GrowingFiles::finished_lines, files_.get());
}

}  // namespace adql::watch
