// Makes GUPPI RAW files, from the format's description.
#ifndef TILEPROC_TESTS_SUPPORT_GUPPI_H
#define TILEPROC_TESTS_SUPPORT_GUPPI_H

#include <map>
#include <random>
#include <string>

namespace support
{

/// Keys and their values as written. An empty value leaves the card out.
using Cards = std::map<std::string, std::string>;

inline Cards with(Cards cards, const Cards &changes)
{
    for (const auto &[key, value] : changes) {
        cards[key] = value;
    }
    return cards;
}

inline std::string random_bytes(size_t count, unsigned seed)
{
    std::mt19937 generator(seed);
    std::string bytes(count, '\0');
    for (char &byte : bytes) {
        byte = char(generator());
    }
    return bytes;
}

inline std::string padded(std::string bytes, size_t unit, char filler = ' ')
{
    bytes.resize((bytes.size() + unit - 1) / unit * unit, filler);
    return bytes;
}

inline std::string guppi_header(const Cards &cards)
{
    std::string header;
    for (const auto &[key, value] : cards) {
        header += value.empty() ? "" : padded(padded(key, 8).append("= ").append(value), 80);
    }
    return header + padded("END", 80);
}

} // namespace support

#endif
