#pragma once

#include <chrono>
#include <string>

#include "core/base/progress.h"

namespace whittle {

struct DownloadRequest {
  std::string url;
  std::uintmax_t expected_bytes = 0;
  std::string bearer_token;  ///< May be empty. It is not forwarded after a redirect to another host.
  std::chrono::seconds stall_timeout{15};
  std::string ca_file;  ///< May be empty.
};

/// Returns the contents of `request.url`. Resumes from the last received byte after a transient failure, and fails
/// after three consecutive attempts without progress. Throws `InputError` with the cause, which never contains the URL.
[[nodiscard]] std::string download_file(const DownloadRequest& request, const Progress& progress);

}  // namespace whittle
