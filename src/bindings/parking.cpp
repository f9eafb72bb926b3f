// Moves the contents of graphs and sessions out of the heap, and back. src/js/graph/handle.ts is the other end.

#include <emscripten/bind.h>

#include "bindings/channel.h"
#include "tensorcast/archive.h"
#include "tensorcast/session.h"

namespace tensorcast {
namespace {

using namespace channel;

/// -> a count, and each buffer's address and size. JavaScript takes over the references.
template <class Holder>
int archive(uint32_t address) {
  return guarded([=] {
    Archive contents;
    fromAddress<Holder>(address)->transfer(contents);
    std::vector<Buffer> buffers = contents.finish();
    // A tensor takes more words than kMaxRank.
    reserveReply(1 + 2 * buffers.size() / kMaxRank);
    Writer reply;
    reply.number(buffers.size());
    for (Buffer& buffer : buffers) {
      reply.number(addressOf(buffer.data()));
      reply.number(Buffer::sizeAt(buffer.detach()));
    }
  });
}

template <class Holder>
void vacate(uint32_t address) {
  fromAddress<Holder>(address)->vacate();
}

/// The buffers' addresses ->
template <class Holder>
int refill(uint32_t address) {
  const int status = guarded([=] {
    std::vector<Buffer> buffers;
    for (const uint32_t data : Reader().indices()) buffers.push_back(Buffer::share(fromAddress<std::byte>(data)));
    Archive contents(std::move(buffers));
    fromAddress<Holder>(address)->transfer(contents);
  });
  if (status != 0) vacate<Holder>(address);
  return status;
}

double sessionBytes(uint32_t session) { return static_cast<double>(fromAddress<Session>(session)->heldBytes()); }

}  // namespace

EMSCRIPTEN_BINDINGS(parking) {
  using emscripten::function;
  function("archiveGraph", archive<Graph>);
  function("archiveSession", archive<Session>);
  function("vacateGraph", vacate<Graph>);
  function("vacateSession", vacate<Session>);
  function("refillGraph", refill<Graph>);
  function("refillSession", refill<Session>);
  function("sessionBytes", sessionBytes);
}

}  // namespace tensorcast
