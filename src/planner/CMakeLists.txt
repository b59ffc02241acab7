bidgate_part(planner USES model text policy)
