# Each source file is one libFuzzer target; scripts/fuzz builds and runs them. An ordinary build only compiles
# them, so that they keep up with the code.
option(WARPFIT_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)

file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
if(NOT WARPFIT_FUZZ)
  add_library(warpfit_fuzz_targets OBJECT ${fuzz_sources})
  target_link_libraries(warpfit_fuzz_targets PRIVATE warpfit_server)
  return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz-${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE warpfit_server)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endforeach()
