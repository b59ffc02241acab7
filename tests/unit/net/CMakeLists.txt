target_link_libraries(net_tests PRIVATE OpenSSL::Crypto ${CMAKE_DL_LIBS})
