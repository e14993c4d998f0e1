#include "schema/units.h"

#include <catch2/catch.hpp>
#include <numbers>

namespace adql {

TEST_CASE("units convert, however archives spell them") {
  const auto [from, to, factor] = GENERATE(table<std::string, std::string, double>({
      {"deg", "arcsec", 3600},
      {"degrees", "arcminutes", 60},
      {"hourangle", "deg", 15},
      {"Angle[deg]", "rad", std::numbers::pi / 180},
      {"mas.yr**-1", "arcsec/yr", 1e-3},
      {"Angular Velocity[mas/year]", "mas yr-1", 1},
      {"Time[Julian Years]", "d", 365.25},
      {"100mas", "arcsec", 0.1},
      {"km/sec", "m.s^-1", 1000},
      {"1e-19 J/(s.m**2.Angstrom)", "erg/s/cm**2/nm", 1e-15},
      {"10**-3Jy", "mJy", 1},
      {"Flux[e-/s]", "'electron'.s**-1", 1},
      {"per sq. deg", "arcmin**-2", 1.0 / 3600},
      {"kpc", "AU", 206264806.24709636},
      {"sqrt(Hz)", "ms**(-1/2)", 0.031622776601683791},
      {"log(K)", "log(K)", 1},
  }));
  CAPTURE(from, to);
  CHECK(conversion_factor(from, to).value_or(0) == Approx(factor).epsilon(1e-14));
}

TEST_CASE("units of other dimensions, or not understood, do not convert") {
  CHECK_FALSE(conversion_factor("deg", "m"));
  CHECK_FALSE(conversion_factor("log(yr)", "log(Gyr)"));
  for (const char* unit :
       {"", "furlong", "m**", "(m", "m)", "'m", "0m", "yyyy-mm-dd", "m**(1/0)"}) {
    CAPTURE(unit);
    CHECK_FALSE(is_known_unit(unit));
  }
}

TEST_CASE("units that were worked out still convert") {
  const std::string total = raise_unit(multiply_units("mas/yr", "mas.yr**-1"), 0.5);
  CHECK(total == "mas.yr**-1");
  CHECK(conversion_factor(divide_units("Angle[deg]", "yr"), total) == 3600000);
  CHECK(conversion_factor(raise_unit(raise_unit("100mas", 0.5), 2), "mas").value_or(0) ==
        Approx(100));
}

}  // namespace adql
