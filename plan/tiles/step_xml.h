#pragma once

#include "adql/plan/exec_plan.h"
#include "schema/xml/xml.h"

namespace adql::tiles {

/// The <crossmatch> element of schema/xsd/plan.xsd.
XmlElement step_to_xml(const CrossmatchStep& step);
CrossmatchStep step_from_xml(const XmlElement& element);

}  // namespace adql::tiles
