#include "core/input/download.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <thread>

#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr int kMaxFailedAttempts = 3;
constexpr int kMaxAttempts = 50;
constexpr std::chrono::milliseconds kRetryDelay{250};  // Multiplied by the square of the failure count.

struct Transfer {
  std::uintmax_t expected_bytes;
  const Progress& progress;
  std::string bytes = {};
  std::exception_ptr exception = nullptr;

  static std::size_t append_data(char* data, std::size_t /*element_size*/, std::size_t byte_count, void* user_data) {
    Transfer& transfer = *static_cast<Transfer*>(user_data);
    if (transfer.bytes.size() + byte_count > transfer.expected_bytes) return CURL_WRITEFUNC_ERROR;
    transfer.bytes.append(data, byte_count);
    return byte_count;
  }

  // Stores any exception in the transfer, because exceptions must not propagate through libcurl.
  static int report_progress(void* user_data, curl_off_t /*total*/, curl_off_t /*now*/, curl_off_t /*total_up*/,
                             curl_off_t /*now_up*/) {
    Transfer& transfer = *static_cast<Transfer*>(user_data);
    try {
      transfer.progress(static_cast<double>(transfer.bytes.size()) / static_cast<double>(transfer.expected_bytes));
    } catch (...) {
      transfer.exception = std::current_exception();
    }
    return transfer.exception ? 1 : 0;
  }
};

struct AttemptResult {
  CURLcode code = CURLE_OK;
  long http_status = 0;
};

AttemptResult attempt_download(const DownloadRequest& request, Transfer& transfer) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set_option = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  const long timeout_seconds = request.stall_timeout.count();
  set_option(CURLOPT_URL, request.url.c_str());
  set_option(CURLOPT_USERAGENT, "whittle");
  set_option(CURLOPT_FOLLOWLOCATION, 1L);
  set_option(CURLOPT_FAILONERROR, 1L);
  set_option(CURLOPT_NOSIGNAL, 1L);
  set_option(CURLOPT_CONNECTTIMEOUT, std::min(timeout_seconds, 15L));
  set_option(CURLOPT_LOW_SPEED_LIMIT, 100L);
  set_option(CURLOPT_LOW_SPEED_TIME, timeout_seconds);
  set_option(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(transfer.bytes.size()));
  if (!request.ca_file.empty()) set_option(CURLOPT_CAINFO, request.ca_file.c_str());
  if (!request.bearer_token.empty()) {
    set_option(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set_option(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  set_option(CURLOPT_WRITEFUNCTION, &Transfer::append_data);
  set_option(CURLOPT_WRITEDATA, &transfer);
  set_option(CURLOPT_XFERINFOFUNCTION, &Transfer::report_progress);
  set_option(CURLOPT_XFERINFODATA, &transfer);
  set_option(CURLOPT_NOPROGRESS, 0L);
  AttemptResult result{.code = curl_easy_perform(curl.get())};
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &result.http_status);
  if (transfer.exception) std::rethrow_exception(transfer.exception);
  return result;
}

bool is_transient(const AttemptResult& result) {
  if (result.code == CURLE_HTTP_RETURNED_ERROR)
    return result.http_status >= 500 || result.http_status == 408 || result.http_status == 429;
  return std::ranges::contains(
      std::array{CURLE_COULDNT_CONNECT, CURLE_PARTIAL_FILE, CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING,
                 CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_HTTP2, CURLE_HTTP2_STREAM, CURLE_RANGE_ERROR},
      result.code);
}

std::string describe_failure(const AttemptResult& result, const DownloadRequest& request) {
  if (result.code == CURLE_WRITE_ERROR)
    return std::format("the response is larger than the expected {} bytes", request.expected_bytes);
  if (result.code == CURLE_PARTIAL_FILE) return "the response is truncated";
  if (result.code == CURLE_OPERATION_TIMEDOUT) {
    return std::format("no data received for {} s; HF_HUB_DOWNLOAD_TIMEOUT sets the timeout",
                       request.stall_timeout.count());
  }
  if (result.code != CURLE_HTTP_RETURNED_ERROR) return curl_easy_strerror(result.code);
  const bool is_denied = result.http_status == 401 || result.http_status == 403;
  return std::format("HTTP status {}{}", result.http_status, is_denied ? "; check HF_TOKEN" : "");
}

}  // namespace

std::string download_file(const DownloadRequest& request, const Progress& progress) {
  Transfer transfer{.expected_bytes = request.expected_bytes, .progress = progress};
  transfer.bytes.reserve(request.expected_bytes);
  std::size_t max_received_bytes = 0;
  int failure_count = 0;
  for (int attempt = 1;; ++attempt) {
    const AttemptResult result = attempt_download(request, transfer);
    if (result.code == CURLE_OK) return std::move(transfer.bytes);
    failure_count = transfer.bytes.size() > max_received_bytes ? 0 : failure_count + 1;
    max_received_bytes = std::max(max_received_bytes, transfer.bytes.size());
    if (!is_transient(result) || failure_count == kMaxFailedAttempts || attempt == kMaxAttempts)
      throw InputError(describe_failure(result, request));
    if (result.code == CURLE_RANGE_ERROR) transfer.bytes.clear();  // The server cannot resume.
    std::this_thread::sleep_for(kRetryDelay * failure_count * failure_count);
  }
}

}  // namespace whittle
