// What a portal does with a user's query: check it, look into it, cap it and plan it.
//
//   portal archives.xml "SELECT o.id FROM Survey:optical o, XRay:xray x WHERE XMATCH(o, x) < 3.5"

#include <adql/plan.h>

#include <iostream>
#include <string>

namespace {

constexpr int most_rows = 1000;

/// Returns whether the query may go on.
bool report(const adql::Diagnostics& diagnostics, const std::string& query) {
  for (const adql::Diagnostic& diagnostic : diagnostics) {
    std::cerr << adql::render(diagnostic, query);
  }
  return !diagnostics.has_errors();
}

bool handle(const std::string& query, const adql::Federation& federation) {
  adql::Parsed parsed = adql::parse(query);
  if (!report(parsed.diagnostics, query)) return false;

  for (const adql::Node* match : adql::find_all(*parsed.tree, adql::Kind::Xmatch)) {
    std::cout << "A match on line " << match->range.line << ": " << adql::to_adql(*match) << '\n';
  }
  adql::limit_rows(*parsed.tree, most_rows);

  const adql::Planning planning = adql::plan(*parsed.tree, federation);
  if (!report(planning.diagnostics, query)) return false;
  std::cout << adql::plan_to_text(planning.plan);
  return true;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 3) {
    std::cerr << "Usage: portal FEDERATION QUERY\n";
    return 2;
  }
  return handle(words[2], adql::read_federation_file(words[1])) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
