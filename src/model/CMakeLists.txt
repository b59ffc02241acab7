bidgate_part(model PUBLIC fmt::fmt Boost::headers)
