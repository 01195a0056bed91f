#pragma once

#include "core/formats/detail/json_field.h"
#include "core/io/requests.h"

namespace whittle {

[[nodiscard]] PhotoSource parse_photo_source(const JsonField& request);

/// Returns `std::nullopt` unless the op of `request` is "measure" or names a request in `photo_requests.h`.
[[nodiscard]] std::optional<Request> parse_photo_request(const JsonField& request);

}  // namespace whittle
