if(SNUG_BUILD_COMMAND)
  snug_test(install_packages SOURCES install_packages.c LIBRARIES snug_shell)
endif()
