// An Emscripten library. Only numbers cross the boundary, so Embind's code for its other built-in types is left out.
// Emscripten wants a parameter for each of the original's.
for (const type of ['bigint', 'emval', 'memory_view', 'std_string', 'std_wstring']) {
  addToLibrary({ [`_embind_register_${type}__deps`]: [], [`_embind_register_${type}`]: (_a, _b, _c, _d, _e) => {} });
}
