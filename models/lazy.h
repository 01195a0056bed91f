#pragma once

#include <functional>
#include <memory>
#include <mutex>

namespace whittle {

/// A thread-safe, lazily initialized value. If `factory` throws, the next access retries.
template <typename Value>
class Lazy {
 public:
  explicit Lazy(std::function<Value()> factory) : factory_(std::move(factory)) {}

  const Value& operator*() const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = std::make_unique<const Value>(factory_());
    return *value_;
  }

 private:
  std::function<Value()> factory_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const Value> value_;
};

}  // namespace whittle
