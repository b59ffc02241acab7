add_library(bench_support STATIC chart.cpp csv.cpp)
target_include_directories(bench_support PUBLIC ..)
target_link_libraries(bench_support PUBLIC bidgate_model)
