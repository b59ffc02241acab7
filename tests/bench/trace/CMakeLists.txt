add_executable(trace_bench main.cpp baselines.cpp loads.cpp report.cpp with_bidgate.cpp)
target_link_libraries(trace_bench PRIVATE bench_support bidgate_cluster bidgate_config)
bidgate_compile_by_folder(trace_bench)
