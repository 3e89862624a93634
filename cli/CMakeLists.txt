add_executable(warpfit)
warpfit_sources(warpfit *.cpp)
warpfit_optimise_less(warpfit)
target_link_libraries(warpfit PRIVATE warpfit_api warpfit_run warpfit_server)
