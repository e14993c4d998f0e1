#include "cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/io/bytes.h"

namespace adql::cli {
namespace {

std::atomic<bool> shows_status = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void write_whole(const std::string& path, std::string_view text) {
  const auto sink = open_sink(path);
  sink->write(text);
  sink->close();
}

}  // namespace

Options output_options() {
  return {{"output", 'o', "FILE", "Write to this file, whole or not at all."}};
}

void guard_output() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a standard stream is closed, the next file opened would get its descriptor, and its output.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void print(std::string_view text) {
  write_whole("-", text);
}

void write_output(const Arguments& arguments, std::string_view text) {
  write_whole(arguments.value("output", "-"), text);
}

void print_to_terminal(std::string_view text) {
  constexpr std::string_view clear_line = "\r\x1b[K";
  const std::string whole = std::string(shows_status.exchange(false) ? clear_line : "") += text;
  std::fwrite(whole.data(), 1, whole.size(), stderr);
}

void show_status(std::string_view line) {
  print_to_terminal(line);
  shows_status = !line.empty();
}

void show(const Diagnostic& diagnostic, const QueryText& query) {
  const bool colour = is_terminal() && environment("NO_COLOR").empty();
  print_to_terminal(render(diagnostic, query.text, {query.name, colour}));
}

ExitStatus show(const Diagnostics& diagnostics, const QueryText& query) {
  for (const Diagnostic& diagnostic : diagnostics) show(diagnostic, query);
  return diagnostics.has_errors() ? BadInput : Done;
}

void show_explanation(const Arguments& arguments, const std::vector<std::string>& explanation) {
  if (!arguments.has("explain")) return;
  for (const std::string& line : explanation) print_to_terminal(line + "\n");
}

bool is_terminal() {
  return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
}

}  // namespace adql::cli
