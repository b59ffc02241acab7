bidgate_part(net USES model text
  PRIVATE Boost::headers Boost::url OpenSSL::SSL Threads::Threads fmt::fmt)
