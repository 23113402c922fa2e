"""What the engine knows of the machine, which the environment makes up."""

import os


def get_sm_version():
    return int(os.environ.get("ACME_SM", "0"))


def is_sm_100f(sm_version=None):
    return 100 <= (get_sm_version() if sm_version is None else sm_version) < 110


def device_count():
    return int(os.environ.get("ACME_GPUS", "0"))


def mpi_world_size():
    return int(os.environ.get("ACME_WORLD_SIZE", "1"))


def mpi_disabled():
    return os.environ.get("TLLM_DISABLE_MPI") == "1"


def has_fused_attention():
    return os.environ.get("ACME_SM") in ("90", "100")


def built_with(feature):
    return feature in os.environ.get("ACME_BUILD", "").split()
