# The GPUs that the program has code for. The build compiles these targets, and hands the rows to
# architectures.cpp. The columns are the name, the wave width that the code is compiled for, and the rest of
# `Architecture`; every row has `fp64`, `paired` and its default. sm_90 has `sliced` too.
# OPTIMIZATION_NOTES.md has the instruction counts behind the AMD rows' variants.
#
# The last column is the target whose assembly text the code is made from, so that it is compiled only once.
# sm_120 comes from compute_89 because another app got NaNs on RTX 50 cards from CUDA 12.9's compute_120.
# An AMD target may name another only if LLVM gives both the same features, and so the same code.

architecture(sm_50   32 128 32 paired compute_50) # GTX 750
architecture(sm_52   32 128 32 paired compute_50) # GTX 900
architecture(sm_60   32  64  2 fp64   compute_50) # P100
architecture(sm_61   32 128 32 paired compute_50) # GTX 10
architecture(sm_70   32  64  2 fp64   compute_70) # V100, Titan V
architecture(sm_72   32  64 32 paired compute_70) # Jetson Xavier
architecture(sm_75   32  64 32 paired compute_70) # GTX 16, RTX 20
architecture(sm_80   32  64  2 tensor compute_80) # A100
architecture(sm_86   32 128 64 sliced compute_80) # RTX 30
architecture(sm_87   32 128 64 sliced compute_80) # Jetson Orin
architecture(sm_89   32 128 64 sliced compute_89) # RTX 40
architecture(sm_90   32 128  2 tensor compute_90) # H100
architecture(sm_100  32 128  2 tensor compute_90) # B200
architecture(sm_120  32 128 64 sliced compute_89) # RTX 50
architecture(gfx803  64  64 16 fp64   gfx803)     # RX 400, RX 500
architecture(gfx900  64  64 16 paired gfx900)     # RX Vega
architecture(gfx902  64  64 16 paired gfx900)     # In Ryzen 2000 and 3000
architecture(gfx906  64  64  4 fp64   gfx906)     # Radeon VII
architecture(gfx908  64  64  2 fp64   gfx908)     # MI100
architecture(gfx90a  64  64  1 fp64   gfx90a)     # MI200
architecture(gfx90c  64  64 16 paired gfx900)     # In Ryzen 4000 and 5000
architecture(gfx942  64  64  1 fp64   gfx942)     # MI300
architecture(gfx950  64  64  1 fp64   gfx950)     # MI350
architecture(gfx1010 32 128 16 paired gfx1010)    # RX 5700
architecture(gfx1011 32 128 16 paired gfx1011)    # Pro V520
architecture(gfx1012 32 128 16 paired gfx1011)    # RX 5500
architecture(gfx1030 32 128 16 paired gfx1030)    # RX 6800, 6900
architecture(gfx1031 32 128 16 paired gfx1030)    # RX 6700
architecture(gfx1032 32 128 16 paired gfx1030)    # RX 6600
architecture(gfx1033 32 128 16 paired gfx1030)    # Steam Deck
architecture(gfx1034 32 128 16 paired gfx1030)    # RX 6500
architecture(gfx1035 32 128 16 paired gfx1030)    # 680M
architecture(gfx1036 32 128 16 paired gfx1030)    # In Ryzen 7000 and 9000
architecture(gfx1100 32 128 32 paired gfx1100)    # RX 7900
architecture(gfx1101 32 128 32 paired gfx1101)    # RX 7700, 7800
architecture(gfx1102 32 128 32 paired gfx1102)    # RX 7600
architecture(gfx1103 32 128 32 paired gfx1103)    # 780M
architecture(gfx1150 32 128 32 paired gfx1150)    # 890M
architecture(gfx1151 32 128 32 paired gfx1151)    # 8060S
architecture(gfx1152 32 128 32 paired gfx1150)    # 860M
architecture(gfx1153 32 128 32 paired gfx1153)    # 820M
architecture(gfx1200 32 128 32 paired gfx1201)    # RX 9060
architecture(gfx1201 32 128 32 paired gfx1201)    # RX 9070
