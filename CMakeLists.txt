cmake_minimum_required(VERSION 3.20)
project(tensorcast LANGUAGES CXX)

if(NOT EMSCRIPTEN OR EMSCRIPTEN_VERSION VERSION_LESS 4)
  message(FATAL_ERROR "tensorcast needs Emscripten 4 or later: run `npm run build`, or `emcmake cmake -B build/wasm`")
endif()

option(TENSORCAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# conda-forge's Emscripten comes with a Binaryen too old for it to link with, so prefer the one that npm installs.
set(BINARYEN_ROOT ${PROJECT_SOURCE_DIR}/node_modules/binaryen)
if(EXISTS ${BINARYEN_ROOT} AND EMSCRIPTEN_VERSION VERSION_EQUAL 4.0.9)
  set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "\"${CMAKE_COMMAND}\" -E env \"EM_BINARYEN_ROOT=${BINARYEN_ROOT}\"")
endif()

# Loops are vectorized and unrolled by hand; letting the compiler do it again only adds bytes.
add_compile_options(
  -msimd128 -fwasm-exceptions -ffp-contract=off -flax-vector-conversions=all -fno-vectorize -fno-slp-vectorize
  -fno-unroll-loops -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi)
add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=2MB)
if(TENSORCAST_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined --profiling-funcs -sMAXIMUM_MEMORY=2GB)
endif()

# Parsing these is most of the time that a file takes.
set(STANDARD_HEADERS <algorithm> <array> <cmath> <functional> <memory> <optional> <span> <string> <vector>)

# Objects, not an archive, from which the linker would leave out the op families, as nothing names them.
function(add_objects name level)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${level})
  target_precompile_headers(${name} PRIVATE ${STANDARD_HEADERS})
endfunction()

include_directories(include src)

# What tensorcast/core is made of. The linker drops the kernels that its op families do not use.
file(GLOB_RECURSE KERNEL_SOURCES CONFIGURE_DEPENDS src/numeric/*.cpp src/kernels/*.cpp)
# Every call goes through these, however small its tensors are.
file(GLOB CALL_SOURCES CONFIGURE_DEPENDS src/core/*.cpp src/ops/dispatch.cpp src/ops/rules.cpp)
file(
  GLOB EAGER_OP_SOURCES CONFIGURE_DEPENDS
  src/ops/creation.cpp
  src/ops/elementwise/binary.cpp
  src/ops/elementwise/casts.cpp
  src/ops/elementwise/unary.cpp
  src/ops/families.cpp
  src/ops/movement/shapes.cpp
  src/ops/random/seeds.cpp
  src/ops/random/source.cpp
  src/ops/random/stochastic.cpp
  src/ops/string_handles.cpp)
add_objects(kernels -Os ${KERNEL_SOURCES})
add_objects(calls -Os ${CALL_SOURCES})
add_objects(eager_ops -Oz ${EAGER_OP_SOURCES})
add_objects(eager_bindings -Os src/bindings/channel.cpp src/bindings/direct.cpp src/bindings/eager.cpp)
set(EAGER_OBJECTS $<TARGET_OBJECTS:kernels> $<TARGET_OBJECTS:calls> $<TARGET_OBJECTS:eager_ops>)

# What the other entry points add: the remaining ops, and graphs.
file(GLOB_RECURSE LOGIC_SOURCES CONFIGURE_DEPENDS src/ops/*.cpp src/graph/*.cpp)
file(GLOB EXECUTOR_SOURCES CONFIGURE_DEPENDS src/graph/executor.cpp)
list(REMOVE_ITEM LOGIC_SOURCES ${CALL_SOURCES} ${EAGER_OP_SOURCES} ${EXECUTOR_SOURCES})
add_objects(logic -Oz ${LOGIC_SOURCES})
add_objects(executor -Os ${EXECUTOR_SOURCES})
add_objects(graph_bindings -Oz src/bindings/graphs.cpp src/bindings/host.cpp src/bindings/parking.cpp
            src/bindings/relaxed.cpp)
set(LIBRARY_OBJECTS ${EAGER_OBJECTS} $<TARGET_OBJECTS:logic> $<TARGET_OBJECTS:executor>)
set(OBJECTS ${LIBRARY_OBJECTS} $<TARGET_OBJECTS:eager_bindings> $<TARGET_OBJECTS:graph_bindings>)

set(RUNTIME_METHODS HEAPU8,UTF8ArrayToString,stringToUTF8)

# An ES module that starts synchronously and needs no eval. scripts/lib/bundle.mjs puts the wasm inside it.
function(add_module name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE embind "--js-library=${PROJECT_SOURCE_DIR}/src/bindings/numbers-only.js")
  target_link_options(
    ${name} PRIVATE -O2 -sMODULARIZE -sEXPORT_ES6 -sWASM_ASYNC_COMPILATION=0 -sENVIRONMENT=web,worker -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 -sEXPORTED_RUNTIME_METHODS=${RUNTIME_METHODS}
    -sINCOMING_MODULE_JS_API=wasmBinary,wasmMemory,locateFile)
  # Engines compile and optimize a function at a time, so a kernel merged with its siblings is slow for longer.
  target_link_options(${name} PRIVATE -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=200)
endfunction()

# The kernels that use relaxed SIMD, for a core to take into its table. See src/kernels/relaxed/relaxed.h.
function(add_relaxed_module name core)
  add_executable(${name} src/kernels/relaxed/relaxed.cpp)
  set_target_properties(${name} PROPERTIES SUFFIX .wasm)
  target_compile_options(${name} PRIVATE -Os -mrelaxed-simd -fPIC -fvisibility=hidden)
  target_link_options(${name} PRIVATE -O2 -sSIDE_MODULE=2 ${ARGN})
  add_dependencies(${core} ${name})
  target_link_options(${core} PRIVATE -sEXPORTED_RUNTIME_METHODS=${RUNTIME_METHODS},wasmMemory,wasmTable)
endfunction()

add_module(core ${OBJECTS})
add_relaxed_module(relaxed core)
target_link_options(core PRIVATE -sEMBIND_AOT -sINITIAL_HEAP=1MB --emit-tsd=core.d.ts)

# For tensorcast/core.
add_module(eager ${EAGER_OBJECTS} $<TARGET_OBJECTS:eager_bindings>)
target_link_options(eager PRIVATE -Oz -sMALLOC=emmalloc -sTEXTDECODER=1 -sEMBIND_AOT -sINITIAL_HEAP=1MB)

# For tensorcast/threads. Workers run only kernels, so the same objects serve, and the pool alone needs atomics.
# EMBIND_AOT cannot start a module with this memory, so Embind's wrappers are its general ones.
add_module(threaded ${OBJECTS} src/bindings/threads/pool.cpp)
target_compile_options(threaded PRIVATE -O2 -matomics)
target_link_options(
  threaded PRIVATE -sIMPORTED_MEMORY -sINITIAL_MEMORY=4MB -Wl,--shared-memory,--no-check-features)
add_relaxed_module(relaxed_threaded threaded -Wl,--shared-memory,--no-check-features,--max-memory=4294967296)
target_compile_options(relaxed_threaded PRIVATE -matomics)

if(TENSORCAST_SANITIZE)
  add_executable(sanitized ${OBJECTS})
  set_target_properties(sanitized PROPERTIES SUFFIX .cjs)
  target_link_libraries(sanitized PRIVATE embind)
  target_link_options(
    sanitized PRIVATE -sMODULARIZE -sWASM_ASYNC_COMPILATION=0 -sENVIRONMENT=node -sASSERTIONS=0
    -sEXPORTED_RUNTIME_METHODS=${RUNTIME_METHODS},wasmMemory,wasmTable)
endif()

add_subdirectory(tests/cpp EXCLUDE_FROM_ALL)
