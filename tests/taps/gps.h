// The GPS C/A codes, and what four satellites give in the rooftop capture of the reference data.
#ifndef TESTS_TAPS_GPS_H
#define TESTS_TAPS_GPS_H

#include <array>
#include <bitset>
#include <complex>
#include <vector>

namespace gps
{

constexpr const char *capture = "data/signals/GSoC_CTTC_capture_2012_07_26_4Msps_4ms.dat";

struct Satellite {
    int prn;
    std::array<int, 2> stages; // Of G2, by the code phase assignments of IS-GPS-200.
    double frequency_hz, delay_samples;
    std::array<double, 3> magnitudes; // At -0.5, 0 and 0.5 chips, over the first 4000 samples.
    std::complex<double> prompt;
};

constexpr std::array<Satellite, 4> satellites = {{
    {29, {1, 6}, 9725, 3705.1, {110090, 211394, 158804}, {188073, -96521}},
    {25, {5, 7}, 8995, 686.1, {71500, 188310, 105430}, {-6987, 188180}},
    {31, {3, 8}, 11780, 1949.1, {52832, 132186, 93640}, {101308, 84910}},
    {12, {5, 6}, 7175, 510.1, {69689, 88995, 38643}, {-63467, -62386}},
}};

// G1 is 1 + x^3 + x^10, and G2 is 1 + x^2 + x^3 + x^6 + x^8 + x^9 + x^10. Bit N is stage N.
inline std::vector<int> code_bits(const Satellite &satellite)
{
    std::bitset<11> g1(0x7fe), g2(0x7fe);
    std::vector<int> bits(1023);
    for (int &bit : bits) {
        bit = g1[10] ^ g2[satellite.stages[0]] ^ g2[satellite.stages[1]];
        g1[0] = g1[3] ^ g1[10];
        g2[0] = g2[2] ^ g2[3] ^ g2[6] ^ g2[8] ^ g2[9] ^ g2[10];
        g1 <<= 1;
        g2 <<= 1;
    }
    return bits;
}

} // namespace gps

#endif
