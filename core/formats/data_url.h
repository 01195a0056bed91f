#pragma once

#include <string>
#include <string_view>

namespace whittle {

/// Returns a base64 `data:` URL that embeds the JPEG file contents `jpeg` in an HTML page.
[[nodiscard]] std::string make_jpeg_data_url(std::string_view jpeg);

}  // namespace whittle
