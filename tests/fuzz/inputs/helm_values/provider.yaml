USER-SUPPLIED VALUES:
from: akash1provider
price_target_cpu: "2.5"
price_target_ip: 0
price_target_gpu_mappings: "a100=950,a100.80Gi.sxm=1000, t4=79.5,*=1200"
whitelist_url: https://lists.invalid/allow
overcommit_pct_mem: 150
ipoperator: true
bidpricescript: VEFSR0VUX0NQVT0iJHtQUklDRV9UQVJHRVRfQ1BVOi0yfSIKVEFSR0VUX0lQPTMgIyB4Cg==
