# What is installed, and the Debian package that cpack makes of it.

add_custom_command(
  OUTPUT setsuna.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:setsuna> -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=setsuna.1 -P ${CMAKE_CURRENT_SOURCE_DIR}/write_manual.cmake
  DEPENDS setsuna write_manual.cmake setsuna.1.in
  VERBATIM)
add_custom_target(manual ALL DEPENDS setsuna.1)

set(root ${PROJECT_SOURCE_DIR})
install(TARGETS setsuna)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/setsuna.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME setsuna
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES setsuna.service DESTINATION lib/systemd/system)
install(FILES setsuna.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/setsuna)
install(FILES ${root}/README.md ${root}/CHANGELOG.md ${root}/LICENSE TYPE DOC)
install(DIRECTORY ${root}/docs ${root}/examples TYPE DOC USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The authors of setsuna")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "alerts, rollups and search for streams of records, in SQL")
set(CPACK_PACKAGE_DESCRIPTION
    "It keeps the last minutes of what is piped or sent to it as SQL tables, tests
each record, and runs a script when a rule holds.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "passwd, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
# It is loaded only for an output of the type mongo.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmongoc-1.0-0 | libmongoc-1.0-0t64")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
