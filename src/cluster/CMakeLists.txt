bidgate_part(cluster USES model policy)
