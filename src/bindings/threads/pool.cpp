// The threads of tensorcast/threads. A worker only runs the bodies of parallelFor, which never allocate, throw or call
// JavaScript. So it needs nothing but the shared memory and a stack, and the rest of the core needs no locks.

#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "bindings/channel.h"
#include "bindings/threads/patience.h"

namespace tensorcast {
namespace {

constexpr size_t kStackBytes = size_t{2} << 20;
/// More pieces than threads let the others make up for one that is late.
constexpr size_t kPiecesPerThread = 4;
/// About a tenth of a millisecond, which bridges the gaps between a model's layers.
constexpr int kSpins = 200'000;

/// The fields change only while no piece is unfinished, so whoever has claimed one may read them.
struct Job {
  Context::Work work;
  size_t pieceSize, pieces;
  bool running;
  alignas(64) std::atomic<int32_t> unclaimed;
  std::atomic<int32_t> unfinished, sleepers;
  /// Workers take pieces from the back, and the caller from the front. Each then tends to get the same part of one
  /// layer after another, which is still in its own cache.
  std::atomic<size_t> back;
} job;

Patience patience;

int32_t* addressOfUnclaimed() { return reinterpret_cast<int32_t*>(&job.unclaimed); }

/// Gives how many it ran.
size_t runPieces(size_t thread) {
  size_t ran = 0;
  for (int32_t left = job.unclaimed; left > 0;) {
    if (!job.unclaimed.compare_exchange_weak(left, left - 1)) continue;
    const size_t begin = (thread == 0 ? ran : --job.back) * job.pieceSize;
    job.work.task(job.work.closure, begin, begin + std::min(job.pieceSize, job.work.count - begin), thread);
    --job.unfinished;
    ++ran;
    left = job.unclaimed;
  }
  return ran;
}

void share(const Context::Work& work) {
  // `job.running` is tested first, since a worker may come here, and has no clock.
  const double began = job.running ? 0 : emscripten_get_now();
  if (job.running || !patience.allowsSharing(began)) return work.task(work.closure, 0, work.count, 0);
  const size_t grains = (work.count - 1) / work.grain + 1;
  job.running = true;
  job.work = work;
  job.pieceSize = ((grains - 1) / (mainContext().threads() * kPiecesPerThread) + 1) * work.grain;
  job.back = job.pieces = (work.count - 1) / job.pieceSize + 1;
  job.unfinished = static_cast<int32_t>(job.pieces);
  job.unclaimed = static_cast<int32_t>(job.pieces);
  if (job.sleepers > 0) __builtin_wasm_memory_atomic_notify(addressOfUnclaimed(), UINT32_MAX);
  const size_t ownPieces = runPieces(0);
  const double ranOut = emscripten_get_now();
  // A page's main thread may not sleep.
  while (job.unfinished > 0) {
  }
  job.running = false;
  patience.note(ownPieces, began, ranOut, emscripten_get_now());
}

[[noreturn, gnu::noinline]] void serve(size_t thread) {
  while (true) {
    runPieces(thread);
    int spins = kSpins;
    while (spins > 0 && job.unclaimed == 0) --spins;
    if (spins > 0) continue;
    ++job.sleepers;
    __builtin_wasm_memory_atomic_wait32(addressOfUnclaimed(), 0, -1);
    --job.sleepers;
  }
}

/// Each instance of the module has a stack pointer of its own, which starts at the main thread's stack.
void enterWorker(size_t thread, uintptr_t stackTop) {
  asm volatile(".globaltype __stack_pointer, i32\nlocal.get %0\nglobal.set __stack_pointer" : : "r"(stackTop));
  serve(thread);
}

/// The position of enterWorker in the module's table.
uint32_t workerEntry() { return reinterpret_cast<uintptr_t>(&enterWorker); }

/// Counts one more thread, and gives the top of its stack, which is never freed; or 0 if there is no room.
uint32_t addThread() {
  void* const stack = std::aligned_alloc(64, kStackBytes);
  if (stack == nullptr) return 0;
  mainContext().addThread(share);
  return channel::addressOf(stack) + kStackBytes;
}

}  // namespace

EMSCRIPTEN_BINDINGS(threads) {
  emscripten::function("workerEntry", workerEntry);
  emscripten::function("addThread", addThread);
}

}  // namespace tensorcast
