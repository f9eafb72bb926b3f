#include "bindings/threads/patience.h"

#include <catch2/catch.hpp>

namespace tensorcast::test {
namespace {

/// The time for 10,000 jobs that take 1 ms alone, and half that when shared, unless `stallAt` adds a wait.
double timeFor(double (*stallAt)(int job)) {
  Patience patience;
  double now = 0;
  for (int job = 0; job < 10000; ++job) {
    const double began = now;
    now += patience.allowsSharing(began) ? 0.5 + stallAt(job) : 1;
    if (patience.allowsSharing(began)) patience.note(4, began, began + 0.5, now);
  }
  return now;
}

TEST_CASE("work is shared while that pays, and costs little when it does not", "[threads]") {
  CHECK(timeFor([](int) { return 0.0; }) == 5000);
  CHECK(timeFor([](int job) { return job % 200 == 199 ? 4.0 : 0.0; }) == 5200);
  CHECK(timeFor([](int job) { return job % 2 == 0 ? 4.0 : 0.0; }) < 10300);
  CHECK(timeFor([](int job) { return job < 2000 ? 4.0 : 0.0; }) < 6300);
}

}  // namespace
}  // namespace tensorcast::test
