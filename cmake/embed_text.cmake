# bidgate_embed_text(TARGET FILE...)
#
# Lets the target's sources write `#include "NAME.inc"` where they want the text of the file NAME,
# as a string literal.
function(bidgate_embed_text target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
