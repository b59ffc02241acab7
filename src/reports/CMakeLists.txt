bidgate_part(reports USES model text policy advice planner cluster config akash kube journal api)
