"""Made-up CI stages: the Jenkins table, and the test-db files that its stages select from."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from accuracy import Needs


class Platform(NamedTuple):
    """A kind of machine, and the numbers of GPUs that its stages have."""

    name: str
    sm: int
    cpu: str
    counts: tuple[int, ...]


_PLATFORMS = [
    Platform("DGX_H100", 90, "x86_64", (1, 4, 8)),
    Platform("DGX_H200", 90, "x86_64", (4, 8)),
    Platform("DGX_B200", 100, "x86_64", (1, 4, 8)),
    Platform("GB200", 100, "aarch64", (4,)),
    Platform("GB300", 103, "aarch64", (4,)),
]
_TABLES = {"x86_64": "x86SlurmTestConfigs", "aarch64": "SBSASlurmTestConfigs"}
_PIPELINES = {"pre_merge": "", "post_merge": "-Post-Merge"}
_SHARDS = 2

_CONDITION = """\
- condition:
    ranges:
      system_gpu_count:
        gte: {gpus}
        lte: {gpus}
    wildcards:
      gpu:
      - '*{gpu}*'
      cpu: {cpu}
    terms:
      stage: {pipeline}
      backend: pytorch
      orchestrator: mpi
  tests:
"""


class Block(NamedTuple):
    """A block of a test-db file. Each group has all the platforms, with contexts of its own."""

    group: int
    platform: Platform
    gpus: int
    pipeline: str

    @property
    def context(self) -> str:
        """The name of the block's file, and its top-level key."""
        return f"l0_{self.platform.name.lower()}_group{self.group}"

    def suits(self, needs: Needs) -> bool:
        """Whether a case runs here, and would not on a smaller stage."""
        least = min(count for count in (1, 4, 8) if count >= needs.gpus)
        return self.gpus == least and self.platform.sm >= needs.sm


def blocks(group: int) -> list[Block]:
    """The blocks of one group."""
    return [
        Block(group, platform, gpus, pipeline)
        for platform in _PLATFORMS
        for gpus, pipeline in itertools.product(platform.counts, _PIPELINES)
    ]


STAGES = len(blocks(0)) * _SHARDS
"""The stages of one group."""


def test_db(lines: Mapping[Block, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """The text of each context's file. The blocks of a context must be adjacent."""
    for context, own in itertools.groupby(lines, lambda block: block.context):
        parts = [f"version: 0.0.1\n{context}:\n"]
        for block in own:
            parts.append(
                _CONDITION.format(
                    gpus=block.gpus,
                    gpu=block.platform.name.removeprefix("DGX_").lower(),
                    cpu=block.platform.cpu,
                    pipeline=block.pipeline,
                )
            )
            parts.extend(f"  - {line}\n" for line in lines[block])
        yield context, "".join(parts)


def jenkins(scale: int) -> str:
    """The script with the stages of so many groups."""
    every = [block for group in range(scale) for block in blocks(group)]
    parts = ["def launchTestJobs(pipeline, testFilter)\n{\n"]
    for cpu, table in _TABLES.items():
        parts.append(f"    {table} = [\n")
        parts.extend(
            _stage(block, shard)
            for block in every
            if block.platform.cpu == cpu
            for shard in range(1, _SHARDS + 1)
        )
        parts.append("    ]\n")
    return "".join(parts) + "}\n"


def _stage(block: Block, shard: int) -> str:
    platform = block.platform.name
    size = f"-{block.gpus}_GPUs" if block.gpus > 1 else ""
    name = f"{platform}{size}-PyTorch-Group{block.group}{_PIPELINES[block.pipeline]}"
    return (
        f'        "{name}-{shard}": ["auto:{platform.lower()}", "{block.context}", '
        f"{shard}, {_SHARDS}, {block.gpus}],\n"
    )
