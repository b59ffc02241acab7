add_executable(placement_bench main.cpp)
target_include_directories(placement_bench PRIVATE ../../unit)
target_link_libraries(placement_bench PRIVATE bidgate_cluster)
