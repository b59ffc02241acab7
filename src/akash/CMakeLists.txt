bidgate_part(akash USES model text)
