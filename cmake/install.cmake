# `cmake --install`, and the Debian package that CPack makes of the same files.

include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/bidgate)

install(TARGETS bidgate)
install(PROGRAMS scripts/price_script.sh DESTINATION ${data})
install(DIRECTORY config/ DESTINATION ${data})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Protobuf is linked in, and its licence asks that its notice go with the program.
install(FILES /usr/share/doc/libprotobuf-dev/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}
  RENAME copyright.protobuf OPTIONAL)

# Only the package owns files in /etc: dpkg keeps an admin's edits, and `cmake --install` would not.
set(package_only COMPONENT service EXCLUDE_FROM_ALL)
# The service has a folder of its own, so its config turns the journal on.
file(READ config/bidgate.yaml config)
string(REPLACE "# journal: {path: " "journal: {path: /var/lib/bidgate/" config "${config}")
file(GENERATE OUTPUT service/bidgate.yaml CONTENT "${config}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/bidgate.yaml)
install(FILES ${PROJECT_BINARY_DIR}/service/bidgate.yaml DESTINATION /etc/bidgate ${package_only})
install(FILES cmake/debian/bidgate.service DESTINATION /usr/lib/systemd/system ${package_only})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bidgate project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Bid daemon for Akash providers")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL Unspecified service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Replaces the provider's bid price script with a daemon that knows each node's room,
keeps CPU and memory for idle GPUs, and says why an order got no bid.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/cmake/debian/)
include(CPack)
