snug_test(pmr SOURCES pmr.cpp LIBRARIES snug::heap)
target_compile_features(test_pmr PRIVATE cxx_std_17)
