// Made-up stages, in each kind of table that the real pipeline has.

def buildStageConfigs(name, platform, context, shards, gpus, nodes) {
    def stages = [:]
    for (int shard = 1; shard <= shards; shard++) {
        stages["${name}-${shard}"] = [platform, context, shard, shards, gpus, nodes]
    }
    return stages
}

def launchTestJobs(pipeline, testFilter)
{
    x86TestConfigs = [
        "A10-PyTorch-1": ["acme-a10", "l0_a10", 1, 1],
        "DGX_H100-4_GPUs-PyTorch-1": ["acme-h100-x4", "l0_dgx_h100", 1, 2, 4, true],
        "DGX_H100-4_GPUs-PyTorch-2": ["acme-h100-x4", "l0_dgx_h100", 2, 2, 4, true],
        // The machine is being moved.
        // "RTXPro6000-PyTorch-Post-Merge-1": ["acme-rtx-pro-6000", "l0_rtx_pro_6000", 1, 1],
    ]

    x86SlurmTestConfigs = [
        "DGX_H200-8_GPUs-PyTorch-Post-Merge-1": ["auto:acme-h200", "l0_dgx_h200", 1, 1, 8],
        "DGX_B200-4_GPUs-PyTorch-Ray-1": ["auto:acme-b200", "l0_dgx_b200", 1, 1, 4, 1, true],
        "DGX_B200-8_GPUs-PyTorch-Post-Merge-1": ["auto:acme-b200", "l0_dgx_b200", 1, 1, 8, 1, true],
        "DGX_B300-2_GPUs-2_Nodes-PyTorch-Post-Merge-1": ["auto:acme-b300", "l0_b300_multi_nodes", 1, 1, 2, 2],
    ]

    SBSATestConfigs = [
        "GB10-PyTorch-1": ["acme-gb10", "l0_gb10", 1, 1],
    ]

    SBSASlurmTestConfigs = [
        "GB300-4_GPUs-PyTorch-1": ["auto:acme-gb300", "l0_gb300", 1, 1, 4],
    ]

    multiNodesSBSAConfigs = [:]
    multiNodesSBSAConfigs += buildStageConfigs(
        "GB200-8_GPUs-2_Nodes-PyTorch-Post-Merge",
        "auto:acme-gb200",
        "l0_gb200_multi_nodes",
        2,
        8,
        2
    )

    return x86TestConfigs + x86SlurmTestConfigs + SBSATestConfigs + SBSASlurmTestConfigs + multiNodesSBSAConfigs
}
