cmake_minimum_required(VERSION 3.25)
project(bidgate VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1 -D_GLIBCXX_ASSERTIONS")

option(BIDGATE_TESTS "Add the tests and benchmarks" OFF)
set(BIDGATE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # g++ 12 reports overlaps in std::string that cannot happen.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-subobject-linkage) # It takes the files of one unit for headers.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations) # It reports libstdc++ 12's own stable_sort.
endif()
if(BIDGATE_SANITIZE)
  # The vptr check needs a spare descriptor, and reports a false fault when they run out.
  add_compile_options(-fsanitize=${BIDGATE_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${BIDGATE_SANITIZE})
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

include(cmake/parts.cmake)

# Each part may use only those before it.
foreach(part IN ITEMS model text policy advice planner cluster config akash chain net kube
                      journal api reports setup daemon cli)
  add_subdirectory(src/${part})
endforeach()

include(cmake/install.cmake)

if(BIDGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
