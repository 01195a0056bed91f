#pragma once

#include "core/datasets/dataset.h"
#include "core/datasets/scan2cad.h"

namespace whittle {

/// Returns a checksum of the input data of `scan`, which does not depend on how the scan is fused or segmented.
[[nodiscard]] std::uint32_t compute_scan_checksum(const RoomInput& scan);

/// Returns a dataset whose items are the objects of `room` and whose ground truth is `cad_alignments`. `checksum` is
/// the result of `compute_scan_checksum`.
[[nodiscard]] std::shared_ptr<const Dataset> make_room_dataset(Room room, const std::string& title,
                                                               std::uint32_t checksum,
                                                               std::vector<CadAlignment> cad_alignments);

}  // namespace whittle
