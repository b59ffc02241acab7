add_executable(income_bench main.cpp contenders.cpp loads.cpp report.cpp ../trace/baselines.cpp)
target_link_libraries(income_bench PRIVATE bench_support bidgate_reports)
bidgate_compile_by_folder(income_bench)
