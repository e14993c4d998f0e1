# The three shared libraries that portals link, and how everything is installed. A wheel holds only
# the component `run`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# adql_add_public_library(NAME DESCRIPTION [USES other] FOLDERS target...)
# It holds the folders' code and hides their dependencies, so a user needs no -dev package but ours.
function(adql_add_public_library name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" USES FOLDERS)
  set(target adql-${name})
  add_library(${target} SHARED)
  add_library(adql::${name} ALIAS ${target})
  foreach(folder IN LISTS arg_FOLDERS)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${folder}>)
    get_target_property(dependencies ${folder} LINK_LIBRARIES)
    list(FILTER dependencies EXCLUDE REGEX "^adql_")
    target_link_libraries(${target} PRIVATE ${dependencies})
  endforeach()
  if(arg_USES)
    target_link_libraries(${target} PUBLIC adql-${arg_USES})
    set(requires adql-${arg_USES})
  endif()
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_link_options(${target} PRIVATE LINKER:--no-undefined ${ADQL_INHERIT_SEARCH_PATH})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(library.pc.in ${target}.pc @ONLY)
  install(TARGETS ${target} EXPORT adql LIBRARY COMPONENT run NAMELINK_COMPONENT Unspecified
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

adql_add_public_library(compiler "ADQL to SQL"
  FOLDERS adql_base adql_grammar adql_schema adql_core adql_dialects)
adql_add_public_library(plan "ADQL to plans over many archives" USES compiler FOLDERS adql_plan)
if(ADQL_RUNTIME)
  adql_add_public_library(runtime "Runs ADQL and its plans" USES plan
    FOLDERS adql_io adql_rows adql_duck adql_tables adql_engines adql_executor adql_applications)
endif()

# In a folder of our own, so that it never stands in for another program's DuckDB.
if(ADQL_RUNTIME AND ADQL_BUNDLED_DUCKDB)
  set(private_libraries ${CMAKE_INSTALL_LIBDIR}/adqlc)
  install(FILES ${DUCKDB_LIBRARY} DESTINATION ${private_libraries} COMPONENT run)
  install(FILES ${ADQL_BUNDLED_DUCKDB}/LICENSE RENAME LICENSE.duckdb
          DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT run)
  set_property(TARGET adql-runtime APPEND PROPERTY INSTALL_RPATH $ORIGIN/adqlc)
  if(TARGET adqlc_full)
    file(RELATIVE_PATH to_libraries /${CMAKE_INSTALL_LIBEXECDIR}/adqlc /${private_libraries})
    set_property(TARGET adqlc_full PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
endif()

install(DIRECTORY ../include/adql TYPE INCLUDE)
install(EXPORT adql NAMESPACE adql:: FILE adqlConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/adql)
write_basic_package_version_file(adqlConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/adqlConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/adql)
install(DIRECTORY ../schema/xsd DESTINATION ${CMAKE_INSTALL_DATADIR}/adqlc)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TARGET adqlc)
  add_custom_command(OUTPUT adqlc.1 adqlc.bash
    COMMAND adqlc manual -o adqlc.1
    COMMAND adqlc manual --format bash -o adqlc.bash
    DEPENDS adqlc adqlc_full)
  add_custom_target(manual ALL DEPENDS adqlc.1 adqlc.bash)
  install(TARGETS adqlc COMPONENT run)
  install(TARGETS adqlc_full DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/adqlc COMPONENT run)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/adqlc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/adqlc.bash RENAME adqlc
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The adqlc authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/deb/prerm)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-astropy)
  include(CPack)
endif()
