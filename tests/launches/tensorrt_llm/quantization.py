import enum


class QuantAlgo(str, enum.Enum):
    FP8 = "FP8"
    FP8_BLOCK_SCALES = "FP8_BLOCK_SCALES"
    NVFP4 = "NVFP4"
    W4A16_MXFP4 = "W4A16_MXFP4"
    MIXED_PRECISION = "MIXED_PRECISION"
