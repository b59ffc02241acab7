bidgate_part(chain USES model text policy cluster akash)
