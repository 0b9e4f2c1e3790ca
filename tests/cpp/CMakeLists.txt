snug_test(pmr SOURCES pmr.cpp LIBRARIES snug::heap)
target_compile_features(test_pmr PRIVATE cxx_std_17)
target_compile_definitions(test_pmr PRIVATE $<$<BOOL:${has_os_heap}>:HAS_OS_HEAP>)
