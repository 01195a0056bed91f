#pragma once

#include <string>

namespace whittle {

/// Returns whether a server accepts connections on the Unix domain socket at `path`.
[[nodiscard]] bool can_connect_to_unix_socket(const std::string& path);

}  // namespace whittle
