"""A Ray cluster of two nodes on loopback, until stdin closes: python two_nodes.py FOLDER"""

import os
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

from deskhand.fleet import ray_agents
from deskhand.fleet.cluster import LOCAL_NODE, loopback_only

folder = Path(sys.argv[1])
# Ray notes the address of its latest cluster below this folder.
os.environ["RAY_TMPDIR"] = str(folder)
# Ray takes 15 seconds to give a node up. A live but slow one keeps its 10 for each check.
os.environ |= {"RAY_health_check_initial_delay_ms": "1000", "RAY_health_check_period_ms": "200"}
with loopback_only():
    cluster = Cluster()
    cluster.add_node(num_cpus=1, no_monitor=True, **LOCAL_NODE)
    cluster.add_node(num_cpus=2, **LOCAL_NODE)
ray_agents.record(folder)
print(cluster.address, flush=True)
sys.stdin.read()
for node in reversed(cluster.list_all_nodes()):
    node.kill_all_processes(check_alive=False, wait=True)
ray_agents.end(folder)
