#include "core/formats/notices.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace whittle {
namespace {

thread_local NoticeCollector* innermost_collector = nullptr;

}  // namespace

NoticeCollector::NoticeCollector() : outer_collector_(std::exchange(innermost_collector, this)) {}

NoticeCollector::~NoticeCollector() { innermost_collector = outer_collector_; }

void report_notice(std::string message) {
  if (innermost_collector != nullptr && std::ranges::contains(innermost_collector->notices_, message)) return;
  spdlog::warn("{}", message);
  if (innermost_collector != nullptr) innermost_collector->notices_.push_back(std::move(message));
}

}  // namespace whittle
