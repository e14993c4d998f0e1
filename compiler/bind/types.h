#pragma once

#include <string>

#include "compiler/bind/binder.h"

// Checking and converting types. These throw Error at the operand that does not fit, and learn the
// types of columns that no schema describes.

namespace adql::binding {

/// "a number", "text", "a point"...
std::string in_words(Type type);
[[noreturn]] void throw_wrong_type(const ExprPtr& found, const std::string& wanted,
                                   std::string hint = {});

/// An integer, a Double, a Decimal or a Number.
ExprPtr as_number(Binder& binder, const ExprPtr& expr);
ExprPtr as_double(Binder& binder, const ExprPtr& expr);
ExprPtr as_integer(Binder& binder, const ExprPtr& expr);
ExprPtr as_text(Binder& binder, const ExprPtr& expr);
/// A double in degrees, converted from any other declared unit. Refuses a constant such as 1/3600,
/// which would silently be 0.
ExprPtr as_angle(Binder& binder, const ExprPtr& expr);
void check_no_truncation(const ExprPtr& angle);
/// For a value that is to be sorted or compared by size.
void check_ordered(const ExprPtr& expr);

/// The type that can hold all of the values.
Type common_type(const Exprs& values);
/// `expr` as a value of a type that common_type() gave.
ExprPtr convert(Binder& binder, const ExprPtr& expr, Type type);
/// Converts all the values to their common type, and returns it.
Type unify(Binder& binder, Exprs& values);
/// Makes the values all integers or all doubles, and returns the type of arithmetic on them.
Type unify_numbers(Binder& binder, Exprs& values);
/// Makes the values fit to be compared, converting no more than it must, so that indexes serve.
void make_comparable(Binder& binder, Exprs& values);

/// Rounds to REAL each constant that is compared with one; the first operand is compared with each
/// of the others. False if the first is a constant that would have to be rounded for only some.
bool round_constants_to_real(Exprs& operands);
/// Rounds to REAL the items that are constants.
QueryPtr with_real_constants(const QueryPtr& query);

/// The literal that a number's text stands for, or a null pointer.
ExprPtr read_number(std::string_view text);
ExprPtr timestamp_literal(const ExprPtr& text);
bool is_text_literal(const ExprPtr& expr);

}  // namespace adql::binding
