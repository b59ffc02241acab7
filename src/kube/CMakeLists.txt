bidgate_part(kube USES model text cluster akash net PRIVATE Boost::json)
