# bidgate_compile_by_folder(TARGET)
#
# Compiles the sources of each folder together, since reading the same headers for every file would
# be most of the build. So two files in one folder cannot have the same private name.
function(bidgate_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# bidgate_part(NAME [USES part...] [PUBLIC library...] [PRIVATE library...])
#
# Builds the current folder as the library bidgate_NAME. A part's include path shows only its own
# headers and those of the parts it uses, so an include against the layering does not compile.
function(bidgate_part name)
  cmake_parse_arguments(PART "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(bidgate_${name} STATIC ${sources})
  bidgate_compile_by_folder(bidgate_${name})

  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers}/bidgate)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/bidgate/${name} ${headers}/bidgate/${name} SYMBOLIC)
  target_include_directories(bidgate_${name} PUBLIC ${headers} PRIVATE .)

  foreach(used IN LISTS PART_USES)
    if(NOT TARGET bidgate_${used})
      message(FATAL_ERROR "${name} may not use ${used}, which does not come before it")
    endif()
    target_link_libraries(bidgate_${name} PUBLIC bidgate_${used})
  endforeach()
  target_link_libraries(bidgate_${name} PUBLIC ${PART_PUBLIC} PRIVATE ${PART_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY BIDGATE_PARTS ${name})
endfunction()
