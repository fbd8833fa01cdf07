// A 16x16 tile held by one warp in tensor-core fragments, and the products that transform it.
//
// A lane is (g, t) = (lane / 4, lane % 4). Its value 4 h + 2 r + e is at row g + 8 r and column
// 8 h + 2 t + e. For a spectrum that puts all four quadrants of two bins in one lane. Pixels are
// taken even ones first, so a lane has rows 2 g and 2 g + 1 and columns 4 t to 4 t + 3, and either
// half of a matrix serves one lattice of a mosaic.
//
// Each operand is split into two bfloat16 numbers, and three products keep 16 bits of the result.
#pragma once

#include "kernels/math/spectrum.h"

// A lane's share of a matrix: [column half][row half], two columns in each.
struct Matrix {
    unsigned high[2][2], low[2][2];
    unsigned minus_identity; // 8x8, for split(); loading it is cheaper than making it
};

// Laid out so that a warp reads whole lines.
struct StoredMatrix {
    uint4 high[32], low[32];
    unsigned minus_identity[32];

    TP_INLINE Matrix load() const
    {
        const uint4 a = high[threadIdx.x], b = low[threadIdx.x];
        return {{{a.x, a.y}, {a.z, a.w}}, {{b.x, b.y}, {b.z, b.w}}, minus_identity[threadIdx.x]};
    }
};

struct tp_cuda_tables {
    StoredMatrix forward, inverse, surface[TP_RADIUS_LIMIT];
    // Byte i: the place in a stored fragment of a surface's value 32 i + lane.
    uint2 surface_order[TP_RADIUS_LIMIT][32];
};

struct Fragment {
    float v[8];
};

// A fragment in shared memory.
struct StoredFragment {
    float4 halves[2][32];

    TP_INLINE void store(const Fragment &x)
    {
        halves[0][threadIdx.x] = {x.v[0], x.v[1], x.v[2], x.v[3]};
        halves[1][threadIdx.x] = {x.v[4], x.v[5], x.v[6], x.v[7]};
    }

    TP_INLINE float &operator[](int index)
    {
        return reinterpret_cast<float *>(halves)[index];
    }

    TP_INLINE static int index_of(int row, int column)
    {
        return column / 8 * 128 + row % 8 * 16 + column % 8 / 2 * 4 + row / 8 * 2 + column % 2;
    }
};

// A lane's two bins of a spectrum: numbers 2 lane and 2 lane + 1.
struct Bins {
    tp_bin at[2];
};

constexpr unsigned all_lanes = 0xffffffffU;

TP_INLINE int lane_index()
{
    __builtin_assume(threadIdx.x < 32);
    return static_cast<int>(threadIdx.x);
}

TP_INLINE int warp_index()
{
    // The shuffle tells the compiler that the whole warp has the same value.
    return __shfl_sync(all_lanes, static_cast<int>(threadIdx.y), 0);
}

TP_INLINE int lane_g()
{
    return lane_index() >> 2;
}

TP_INLINE int lane_t()
{
    return lane_index() & 3;
}

// The pixel that a row or column of a fragment holds.
TP_INLINE int pixel_of(int index)
{
    return 2 * (index % 8) + index / 8;
}

// Where a fragment has row 2 g + y and column 4 t + x.
TP_INLINE int pixel_value(int y, int x)
{
    return 4 * (x & 1) + 2 * y + (x >> 1);
}

TP_INLINE unsigned pack(float first, float second)
{
    unsigned packed;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(packed) : "f"(second), "f"(first));
    return packed;
}

// NOLINTBEGIN(readability-non-const-parameter): the assembly writes `sum`

// sum (16x8) += a (16x8) b (8x8)
TP_INLINE void multiply_add(float *sum, const unsigned (&a)[2], unsigned b)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(b));
}

// sum (16x8) += a (16x16) b (16x8)
TP_INLINE void multiply_add(float *sum, const unsigned (&a)[2][2], unsigned b0, unsigned b1)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0][0]), "r"(a[0][1]), "r"(a[1][0]), "r"(a[1][1]), "r"(b0), "r"(b1));
}

// NOLINTEND(readability-non-const-parameter)

// Four values, as two pairs.
struct Split {
    unsigned high[2], low[2];
};

TP_INLINE Split split(const Matrix &m, const float (&values)[4])
{
    Split parts;
    parts.high[0] = pack(values[0], values[1]);
    parts.high[1] = pack(values[2], values[3]);
    // One product with minus the identity leaves the remainders, in place of eight instructions.
    float rest[4] = {values[0], values[1], values[2], values[3]};
    multiply_add(rest, parts.high, m.minus_identity);
    parts.low[0] = pack(rest[0], rest[1]);
    parts.low[1] = pack(rest[2], rest[3]);
    return parts;
}

// sum (16x8) += one column half of m, times the transpose of the 8x8 block in one pair of x.
TP_INLINE void add_half_product(float *sum, const Matrix &m, int half, const Split &x, int pair)
{
    multiply_add(sum, m.high[half], x.high[pair]);
    multiply_add(sum, m.low[half], x.high[pair]);
    multiply_add(sum, m.high[half], x.low[pair]);
}

// m x^T. Applied twice it gives m x m^T, with no transpose to make. The two forms differ
// only in speed: this one suits values that the compiler is free to place in any registers.
TP_INLINE Fragment transposed_product(const Matrix &m, const Fragment &x)
{
    Fragment product = {};
    TP_UNROLL
    for (int r = 0; r < 4; r += 2) {
        const Split parts = split(m, {x.v[r], x.v[r + 1], x.v[r + 4], x.v[r + 5]});
        multiply_add(product.v + 2 * r, m.high, parts.high[0], parts.high[1]);
        multiply_add(product.v + 2 * r, m.low, parts.high[0], parts.high[1]);
        multiply_add(product.v + 2 * r, m.high, parts.low[0], parts.low[1]);
    }
    return product;
}

// start + m x^T, for values that lie where another product left them.
TP_INLINE Fragment chained_product(const Matrix &m, const Fragment &x, float start)
{
    const Split left = split(m, {x.v[0], x.v[1], x.v[2], x.v[3]});
    const Split right = split(m, {x.v[4], x.v[5], x.v[6], x.v[7]});
    Fragment product = {{start, start, start, start, start, start, start, start}};
    TP_UNROLL
    for (int r = 0; r < 2; r++) {
        float *sum = r == 0 ? product.v : product.v + 4;
        multiply_add(sum, m.high, left.high[r], right.high[r]);
        multiply_add(sum, m.low, left.high[r], right.high[r]);
        multiply_add(sum, m.high, left.low[r], right.low[r]);
    }
    return product;
}

TP_INLINE Bins bins_of(const Fragment &x)
{
    return {{tp_bin_from_quadrants({x.v[0], x.v[4], x.v[2], x.v[6]}),
             tp_bin_from_quadrants({x.v[1], x.v[5], x.v[3], x.v[7]})}};
}

// start + m z m^T, for a matrix that takes doubled quadrants.
TP_INLINE Fragment synthesise(const Matrix &m, const Bins &z, float start = 0.0f)
{
    const tp_quadrants a = tp_doubled_quadrants(z.at[0]), b = tp_doubled_quadrants(z.at[1]);
    const Fragment quadrants = {{a.cc, b.cc, a.cs, b.cs, a.sc, b.sc, a.ss, b.ss}};
    return chained_product(m, transposed_product(m, quadrants), start);
}

// This lane's two gains of a filter.
TP_INLINE float2 gains_of(const float (&filter)[TP_BINS])
{
    return reinterpret_cast<const float2 *>(filter)[lane_index()];
}

// The sum of `Count` spectra, each through its own filter.
template <int Count>
TP_INLINE Bins mix(const Bins *z, const float (*filters)[TP_BINS])
{
    const float2 first = gains_of(filters[0]);
    Bins sum = {{tp_scale(z[0].at[0], first.x), tp_scale(z[0].at[1], first.y)}};
    TP_UNROLL
    for (int k = 1; k < Count; k++) {
        const float2 gains = gains_of(filters[k]);
        sum = {{tp_add_scaled(sum.at[0], z[k].at[0], gains.x),
                tp_add_scaled(sum.at[1], z[k].at[1], gains.y)}};
    }
    return sum;
}
