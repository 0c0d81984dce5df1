configure_lit_site_cfg("${CMAKE_CURRENT_SOURCE_DIR}/lit.site.cfg.py.in" "${CMAKE_CURRENT_BINARY_DIR}/lit.site.cfg.py"
  MAIN_CONFIG "${CMAKE_CURRENT_SOURCE_DIR}/lit.cfg.py")
set(needs tally-opt FileCheck not)
add_lit_testsuite(check-tally "Testing tally" "${CMAKE_CURRENT_BINARY_DIR}" DEPENDS ${needs})
add_lit_testsuites(FOLDERS "${CMAKE_CURRENT_SOURCE_DIR}" DEPENDS ${needs})
add_custom_target(check-format COMMAND false)
