#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace adql {

/// The frame that VOTable, FITS or astropy calls `system`, such as "FK5 J1975"; empty if it is not
/// one of the sky.
std::string frame_of_system(std::string_view system, std::string_view equinox);
/// The attributes of a COOSYS for a frame; empty if VOTable has no name for it.
std::string system_of_frame(std::string_view frame);
/// Reads "J2016.0", "B1950" or "2000.".
std::optional<double> parse_year(std::string_view text);

}  // namespace adql
