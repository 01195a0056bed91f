#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace whittle {

/// Persistent worker threads. They outlive each job because oneDNN caches its compiled kernels per thread.
class ThreadPool {
 public:
  explicit ThreadPool(int thread_count) : barrier_(thread_count + 1), errors_(thread_count) {
    for (int thread_index = 0; thread_index < thread_count; ++thread_index)
      threads_.emplace_back([this, thread_index] { run_worker_loop(thread_index); });
  }
  ~ThreadPool() {
    job_ = nullptr;
    barrier_.arrive_and_wait();
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Calls `job` with the thread index on every thread, waits for completion, and rethrows the first exception.
  void run_on_all_threads(std::function<void(int)> job) {
    job_ = std::move(job);
    barrier_.arrive_and_wait();
    barrier_.arrive_and_wait();
    for (std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(std::exchange(error, nullptr));
    }
  }

 private:
  void run_worker_loop(int thread_index) {
    for (barrier_.arrive_and_wait(); job_; barrier_.arrive_and_wait()) {
      try {
        job_(thread_index);
      } catch (...) {
        errors_[thread_index] = std::current_exception();
      }
      barrier_.arrive_and_wait();
    }
  }

  std::barrier<> barrier_;
  std::function<void(int)> job_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
};

}  // namespace whittle
