if(SNUG_BUILD_COMMAND)
  snug_test(check_layers SOURCES check_layers.c LIBRARIES snug_shell)
  snug_test(install_packages SOURCES install_packages.c LIBRARIES snug_shell)
endif()
