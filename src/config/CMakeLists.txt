bidgate_part(config USES model text policy PRIVATE Boost::url OpenSSL::Crypto)
