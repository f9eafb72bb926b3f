# Catch2 is looked for when the tests are first built, so that building the package never needs it.
set(CATCH2_HEADER ${CMAKE_CURRENT_BINARY_DIR}/include/catch2/catch.hpp)
add_custom_command(
  OUTPUT ${CATCH2_HEADER} COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CATCH2_HEADER} -P ${CMAKE_CURRENT_SOURCE_DIR}/copy_catch2.cmake
  VERBATIM)
add_custom_target(catch2_header DEPENDS ${CATCH2_HEADER})

file(GLOB TEST_SOURCES CONFIGURE_DEPENDS *.cpp support/*.cpp)
# The scalar rules run millions of times. The rest is mostly Catch2, which takes far longer to optimize than to run.
set_source_files_properties(
  support/compare.cpp support/indexing.cpp support/number.cpp support/samples.cpp support/words.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_executable(tensorcast_tests ${TEST_SOURCES} ${LIBRARY_OBJECTS})
add_dependencies(tensorcast_tests catch2_header)
set_target_properties(tensorcast_tests PROPERTIES SUFFIX .cjs)
target_include_directories(tensorcast_tests PRIVATE .)
target_include_directories(tensorcast_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_definitions(tensorcast_tests PRIVATE CATCH_CONFIG_FAST_COMPILE CATCH_CONFIG_NO_POSIX_SIGNALS)
target_precompile_headers(tensorcast_tests PRIVATE ${STANDARD_HEADERS} <catch2/catch.hpp>)
target_link_options(tensorcast_tests PRIVATE -sEXIT_RUNTIME -sENVIRONMENT=node -sASSERTIONS=0)
