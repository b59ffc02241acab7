bidgate_part(api USES model text policy advice planner akash journal)
