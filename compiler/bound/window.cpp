#include "compiler/bound/window.h"

#include <utility>

namespace adql::bound {
namespace {

std::string frame_bound(std::optional<std::int64_t> rows, const char* if_unbounded) {
  if (!rows) return std::string("UNBOUNDED ") + if_unbounded;
  if (*rows == 0) return "CURRENT ROW";
  return std::to_string(std::abs(*rows)) + (*rows < 0 ? " PRECEDING" : " FOLLOWING");
}

}  // namespace

std::string frame_clause(const Window::Frame& frame) {
  return "ROWS BETWEEN " + frame_bound(frame.first, "PRECEDING") + " AND " +
         frame_bound(frame.last, "FOLLOWING");
}

ExprPtr WindowCall::expr() const {
  Exprs args = arguments;
  args.insert(args.end(), partition.begin(), partition.end());
  for (const SortKey& key : order) {
    args.push_back(make(Expr{.op = Op::Ordering,
                             .type = key.expr->type,
                             .args = {key.expr},
                             .detail = Direction{key.descending, key.nulls_first}}));
  }
  return make(Expr{.op = Op::Window,
                   .type = type,
                   .args = std::move(args),
                   .detail = Window{function, static_cast<std::uint8_t>(arguments.size()), frame},
                   .range = range});
}

ExprPtr WindowCall::with(FunctionId other, Type result, Exprs operands) const {
  return WindowCall{other, result, std::move(operands), partition, order, frame, range}.expr();
}

WindowCall window_call(const Expr& window) {
  WindowCall call{.function = window.function(),
                  .type = window.type,
                  .frame = window.window().frame,
                  .range = window.range};
  for (const ExprPtr& arg : window.args) {
    if (call.arguments.size() < window.window().arguments) {
      call.arguments.push_back(arg);
    } else if (arg->op == Op::Ordering) {
      call.order.push_back(
          {arg->args[0], arg->direction().descending, arg->direction().nulls_first});
    } else {
      call.partition.push_back(arg);
    }
  }
  return call;
}

ExprPtr row_number(Exprs partition, const Exprs& order) {
  WindowCall call{.function = "row_number", .partition = std::move(partition)};
  for (const ExprPtr& key : order) call.order.push_back({key});
  return call.expr();
}

ExprPtr row_counter() {
  return WindowCall{.function = "row counter"}.expr();
}

}  // namespace adql::bound
