#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "adql/runtime/engines/engine.h"

namespace adql {

/// Throws an Error if the SQLSTATE blames the data, as overflow does, and otherwise an EngineError.
[[noreturn]] void throw_engine_failure(std::string_view engine, std::string_view sqlstate,
                                       std::string_view message);
[[noreturn]] void throw_connection_failure(std::string_view url, std::string_view message);

/// Runs a statement even after cancellation, for a short time, and ignores failure.
void clean_up(Engine& engine, const std::string& statement) noexcept;

/// A cell of a catalogue query; NULL is empty, or 0.
std::string text_in(const Value& cell);
std::int64_t integer_in(const Value& cell);

/// A column of this type; an Opaque one holds bytes.
Column stored_as(Type type, bool needs_conversion = false);

}  // namespace adql
