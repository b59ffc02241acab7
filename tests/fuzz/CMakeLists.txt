# libFuzzer comes with Clang. In the test build the program only replays inputs/, and under
# scripts/fuzz the parsers also report their coverage to it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()
option(BIDGATE_FUZZ "Instrument the parsers for libFuzzer" $ENV{BIDGATE_FUZZ})

set(parsers bidgate_model bidgate_text bidgate_config bidgate_akash bidgate_kube
  bidgate_planner bidgate_journal bidgate_reports bidgate_setup)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer ${sources})
bidgate_compile_by_folder(fuzzer)
target_include_directories(fuzzer PRIVATE ../unit)
target_link_libraries(fuzzer PRIVATE ${parsers})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

if(BIDGATE_FUZZ)
  foreach(library IN LISTS parsers)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

file(GLOB folders CONFIGURE_DEPENDS inputs/*)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME target)
  file(GLOB inputs CONFIGURE_DEPENDS ${folder}/*)
  add_test(NAME fuzz_${target} COMMAND fuzzer --target=${target} ${inputs})
endforeach()
