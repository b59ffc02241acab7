add_executable(trace_bench main.cpp baselines.cpp loads.cpp report.cpp with_bidgate.cpp)
target_link_libraries(trace_bench PRIVATE bidgate_cluster bidgate_config)
