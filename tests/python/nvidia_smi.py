"""A stand-in for nvidia-smi. GPUS is like "8 H100 9.0"; unset, there is no driver."""

import os
import sys

if "GPUS" not in os.environ:
    sys.exit(9)
count, name, capability = os.environ["GPUS"].split()
fields = {"compute_cap": capability, "name": f"NVIDIA {name}", "memory.total": "81559 MiB"}
for index in range(int(count)):
    if sys.argv[1] == "-L":
        print(f"GPU {index}: NVIDIA {name}")
    else:
        print(fields[sys.argv[1].removeprefix("--query-gpu=")])
