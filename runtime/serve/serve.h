#pragma once

#include <functional>
#include <string>

#include "plan/plan.h"
#include "runtime/cancellation.h"
#include "runtime/serve/settings.h"

namespace adql::serve {

/// What a service offers: exactly the tables of these catalogs, which must be filled in.
struct Offer {
  Federation federation;
  CompileOptions compile;  ///< Its catalog has the declared functions and footprints.
};

/// Where an archive of `stated` came with a tableset, hides what that does not list.
void hide_unpublished(Federation& federation, const Federation& stated);

/// Answers requests until `stop` asks, then cancels the work in hand and waits for it to clear up.
/// `on_ready` is given the URL. Throws Error if it cannot start.
void run_service(Offer offer, const Settings& settings, const Cancellation& stop,
                 const std::function<void(const std::string& url)>& on_ready);

}  // namespace adql::serve
