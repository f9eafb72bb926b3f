#pragma once

#include <string>
#include <string_view>

namespace tensorcast {

/// Runs the JavaScript function numbered `function` on a string, for what needs the engine's Unicode tables.
/// The bindings set it.
inline void (*hostTransform)(int function, std::string_view in, std::string& out) = nullptr;

}  // namespace tensorcast
