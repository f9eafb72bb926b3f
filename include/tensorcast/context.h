#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorcast {

/// What a kernel may use besides its tensors: threads, and scratch space for each.
class Context {
 public:
  /// Whether products may use fused multiply-add, and so differ in their last bits between processors.
  bool relaxed = false;

  /// Calls body(begin, end, thread) on ranges that cover [0, count), each a multiple of `grain` but for the last. The
  /// body must not allocate or throw, and its results must not depend on where the ranges are cut.
  template <class Body>
  void parallelFor(size_t count, size_t grain, const Body& body) const {
    run({count, grain, &body, [](const void* closure, size_t begin, size_t end, size_t thread) {
           (*static_cast<const Body*>(closure))(begin, end, thread);
         }});
  }

  /// One more than the greatest `thread` that a body is given, by which it picks its share of a scratch buffer.
  size_t threads() const { return threads_; }

  struct Work {
    size_t count, grain;
    const void* closure;
    void (*task)(const void* closure, size_t begin, size_t end, size_t thread);
  };
  /// Spreads work of more than one grain over the threads, and returns when it is all done.
  using Scheduler = void (*)(const Work&);

  void addThread(Scheduler scheduler) {
    scheduler_ = scheduler;
    ++threads_;
  }

 private:
  void run(Work work) const;

  Scheduler scheduler_ = nullptr;
  size_t threads_ = 1;
};

/// How many items make a range worth handing to another thread, if each takes `work` multiply-adds.
inline size_t grainFor(uint64_t work) {
  constexpr uint64_t kLeastWork = 1U << 16;
  return static_cast<size_t>(kLeastWork / (work + 1)) + 1;
}

/// The context of the thread that calls into the core.
Context& mainContext();

}  // namespace tensorcast
