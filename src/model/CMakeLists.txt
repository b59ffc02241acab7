bidgate_part(model PUBLIC fmt::fmt PRIVATE Boost::headers)
