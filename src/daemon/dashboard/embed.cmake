# Builds every file of the page into the daemon: dashboard.cpp includes the list that this writes.

include(${PROJECT_SOURCE_DIR}/cmake/embed_text.cmake)

file(GLOB page_files CONFIGURE_DEPENDS
  dashboard/*.css dashboard/*.html dashboard/*.js dashboard/*.svg)
bidgate_embed_text(bidgate_daemon ${page_files})

list(TRANSFORM page_files REPLACE "^.*/([^/]+)$" "{\"\\1\",\n#include \"\\1.inc\"\n},\n")
list(JOIN page_files "" entries)
file(CONFIGURE OUTPUT embedded/dashboard_files.inc CONTENT "@entries@" @ONLY)
