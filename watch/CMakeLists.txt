# The library that `warpfit run` preloads. It enters programs that were built in any way, so it takes none of
# this build's flags (a sanitizer's, say) and needs only the C library. -O2 makes dlsym's tail call.
set(CMAKE_CXX_FLAGS "")
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
set(CMAKE_CXX_FLAGS_${build_type} -O2)
set(CMAKE_MODULE_LINKER_FLAGS "")
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

add_library(warpfit_watch MODULE)
warpfit_sources(warpfit_watch *.cpp)
set_target_properties(warpfit_watch PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(warpfit_watch PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_options(warpfit_watch PRIVATE -s -nodefaultlibs -Wl,-Bsymbolic,-z,defs
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime.map)
target_link_libraries(warpfit_watch PRIVATE ${CMAKE_DL_LIBS} pthread c gcc)
