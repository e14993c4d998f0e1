#include "runtime/serve/backend/obscore.h"

#include <algorithm>
#include <array>
#include <span>

#include "adql/schema/metadata.h"
#include "base/text.h"

namespace adql::serve {
namespace {

struct ObsCoreColumn {
  const char *name, *unit, *ucd, *utype;
};

constexpr std::size_t columns_of_version_1_0 = 25;
constexpr std::array<ObsCoreColumn, 30> mandatory_columns{{
    {"dataproduct_type", "", "meta.code.class", "ObsDataset.dataProductType"},
    {"calib_level", "", "meta.code;obs.calib", "ObsDataset.calibLevel"},
    {"obs_collection", "", "meta.id", "DataID.collection"},
    {"obs_id", "", "meta.id", "DataID.observationID"},
    {"obs_publisher_did", "", "meta.ref.ivoid", "Curation.publisherDID"},
    {"access_url", "", "meta.ref.url", "Access.reference"},
    {"access_format", "", "meta.code.mime", "Access.format"},
    {"access_estsize", "kbyte", "phys.size;meta.file", "Access.size"},
    {"target_name", "", "meta.id;src", "Target.name"},
    {"s_ra", "deg", "pos.eq.ra", "Char.SpatialAxis.Coverage.Location.Coord.Position2D.Value2.C1"},
    {"s_dec", "deg", "pos.eq.dec", "Char.SpatialAxis.Coverage.Location.Coord.Position2D.Value2.C2"},
    {"s_fov", "deg", "phys.angSize;instr.fov", "Char.SpatialAxis.Coverage.Bounds.Extent.diameter"},
    {"s_region", "", "pos.outline;obs.field", "Char.SpatialAxis.Coverage.Support.Area"},
    {"s_resolution", "arcsec", "pos.angResolution", "Char.SpatialAxis.Resolution.Refval.value"},
    {"t_min", "d", "time.start;obs.exposure", "Char.TimeAxis.Coverage.Bounds.Limits.StartTime"},
    {"t_max", "d", "time.end;obs.exposure", "Char.TimeAxis.Coverage.Bounds.Limits.StopTime"},
    {"t_exptime", "s", "time.duration;obs.exposure", "Char.TimeAxis.Coverage.Support.Extent"},
    {"t_resolution", "s", "time.resolution", "Char.TimeAxis.Resolution.Refval.value"},
    {"em_min", "m", "em.wl;stat.min", "Char.SpectralAxis.Coverage.Bounds.Limits.LoLimit"},
    {"em_max", "m", "em.wl;stat.max", "Char.SpectralAxis.Coverage.Bounds.Limits.HiLimit"},
    {"em_res_power", "", "spect.resolution", "Char.SpectralAxis.Resolution.ResolPower.refVal"},
    {"o_ucd", "", "meta.ucd", "Char.ObservableAxis.ucd"},
    {"pol_states", "", "meta.code;phys.polarization", "Char.PolarizationAxis.stateList"},
    {"facility_name", "", "meta.id;instr.tel", "Provenance.ObsConfig.Facility.name"},
    {"instrument_name", "", "meta.id;instr", "Provenance.ObsConfig.Instrument.name"},
    {"s_xel1", "", "meta.number", "Char.SpatialAxis.numBins1"},
    {"s_xel2", "", "meta.number", "Char.SpatialAxis.numBins2"},
    {"t_xel", "", "meta.number", "Char.TimeAxis.numBins"},
    {"em_xel", "", "meta.number", "Char.SpectralAxis.numBins"},
    {"pol_xel", "", "meta.number", "Char.PolarizationAxis.numBins"},
}};

std::string version_of(const Table& table) {
  if (!table.archive.empty() ||
      !equal_ignoring_case(table.schema + "." + table.name, "ivoa.obscore"))
    return {};
  const auto is_there = [&](const ObsCoreColumn& wanted) {
    return std::ranges::any_of(table.columns, [&](const Column& column) {
      return equal_ignoring_case(column.name, wanted.name);
    });
  };
  if (std::ranges::all_of(mandatory_columns, is_there)) return "1.1";
  return std::ranges::all_of(std::span(mandatory_columns).first(columns_of_version_1_0), is_there)
             ? "1.0"
             : "";
}

}  // namespace

std::string obscore_version(const Catalog& catalog) {
  for (const auto& table : catalog.tables) {
    if (std::string version = version_of(*table); !version.empty()) return version;
  }
  return {};
}

void describe_obscore(Catalog& catalog) {
  for (auto& table : catalog.tables) {
    if (version_of(*table).empty()) continue;
    Table described = *table;
    for (Column& column : described.columns) {
      const auto* const standard =
          std::ranges::find(mandatory_columns, to_lower(column.name), &ObsCoreColumn::name);
      if (standard == mandatory_columns.end()) continue;
      if (column.unit.empty()) column.unit = standard->unit;
      if (column.ucd.empty()) column.ucd = standard->ucd;
      if (column.utype.empty()) column.utype = std::string("obscore:") + standard->utype;
    }
    discover_match_metadata(described);
    table = std::make_shared<const Table>(std::move(described));
  }
}

}  // namespace adql::serve
