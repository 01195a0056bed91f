#pragma once

#include <exception>
#include <functional>

namespace whittle {

/// A callback that periodically receives the completed fraction of a long operation. It can throw `CanceledError` to
/// abort the operation, which then has no effect.
using Progress = std::function<void(double)>;

class CanceledError : public std::exception {};

inline void ignore_progress(double /*fraction*/) {}

/// Returns a callback that maps [0, 1] to [`start_fraction`, `end_fraction`] and reports the result to
/// `parent_progress`, which must outlive the callback.
[[nodiscard]] inline Progress make_subrange_progress(const Progress& parent_progress, double start_fraction,
                                                     double end_fraction) {
  return [&parent_progress, start_fraction, end_fraction](double fraction) {
    parent_progress(start_fraction + (fraction * (end_fraction - start_fraction)));
  };
}

}  // namespace whittle
