add_executable(plan_bench main.cpp first_fit.cpp inputs.cpp)
target_link_libraries(plan_bench PRIVATE bidgate_planner)
bidgate_compile_by_folder(plan_bench)
