# Copies Catch2's one header to OUTPUT. Its own folder may hold the host's C headers, which would hide Emscripten's.
find_file(HEADER catch2/catch.hpp PATHS ENV CATCH2_ROOT /usr /usr/local /opt/homebrew PATH_SUFFIXES include single_include)
if(NOT HEADER)
  message(FATAL_ERROR "The C++ tests need Catch2 2.13. Install micromamba and run `npm test`, or set CATCH2_ROOT to "
                      "a folder that holds include/catch2/catch.hpp or single_include/catch2/catch.hpp.")
endif()
configure_file(${HEADER} ${OUTPUT} COPYONLY)
