bidgate_part(advice USES model policy)
