#pragma once

// Notices report how a reader resolved an ambiguity in its input, such as the pose convention.

#include <string>
#include <vector>

namespace whittle {

/// Collects the notices that its thread reports during its lifetime. The innermost collector receives them.
class NoticeCollector {
 public:
  NoticeCollector();
  ~NoticeCollector();
  NoticeCollector(const NoticeCollector&) = delete;
  NoticeCollector& operator=(const NoticeCollector&) = delete;

  /// Returns the notices in reporting order, without duplicates.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 private:
  friend void report_notice(std::string message);

  NoticeCollector* outer_collector_;
  std::vector<std::string> notices_;
};

/// Logs `message` as a warning and adds it to this thread's collector, unless the collector already contains it.
void report_notice(std::string message);

}  // namespace whittle
