bidgate_part(reports USES model text policy planner cluster config akash kube journal api)
