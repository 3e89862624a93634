find_package(doctest REQUIRED)
find_path(CUDA_HEADERS cuda_occupancy.h HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)

# Test code is built for a quick compile. Tests that need NVIDIA's headers ask with __has_include.
add_library(warpfit_test_support STATIC unit/main.cpp unit/support.cpp)
target_compile_options(warpfit_test_support PUBLIC -O0)
target_link_libraries(warpfit_test_support PUBLIC doctest::doctest warpfit_api nlohmann_json::nlohmann_json)
set_source_files_properties(unit/support.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPFIT_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
if(CUDA_HEADERS)
  target_include_directories(warpfit_test_support SYSTEM PUBLIC ${CUDA_HEADERS})
endif()

# Each folder of unit/ is one executable: unit/model gives test-model.
file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
list(FILTER suites EXCLUDE REGEX "\\.[ch]pp$")
foreach(folder IN LISTS suites)
  cmake_path(GET folder FILENAME name)
  add_executable(test-${name})
  warpfit_sources(test-${name} ${folder}/*.cpp)
  target_link_libraries(test-${name} PRIVATE warpfit_test_support warpfit_server)
  add_test(NAME test-${name} COMMAND test-${name})
endforeach()

set_source_files_properties(unit/http/library_test.cpp PROPERTIES COMPILE_OPTIONS "${httplib_options}")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Built here too, so that it is compiled and linted where there is no nvcc.
add_executable(example-pick-block ${PROJECT_SOURCE_DIR}/examples/cuda-project/pick_block.cpp)
target_link_libraries(example-pick-block PRIVATE warpfit::core)

add_executable(released-program data/released/program.cpp)
target_link_libraries(released-program PRIVATE warpfit::core)
add_test(NAME released-header COMMAND released-program)
