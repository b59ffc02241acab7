bidgate_part(policy USES model PRIVATE Boost::headers)
