bidgate_part(policy USES model)
